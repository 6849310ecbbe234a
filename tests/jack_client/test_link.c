// test_live_link [PROGRAM]: `collaparte live --link` and a second peer. Link multicasts, so this
// runs in a network namespace of its own, which has only loopback.
#include "base/monotonic.h"
#include "base/plugin.h"
#include "remote/link/session.h"
#include "tests/jack_client/fixture.h"
#include "tests/support/testing.h"

#include <err.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>

enum {
  RATE = 48000,
  FIRST_TICK = 48,
  N_TICKS = 192,
};

static const char* program = CP_PROGRAM;

static int compare(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

/// Only once the server has its name, since tests in one namespace keep those apart.
static void leave_the_network(void) {
  struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK};
  if (unshare(CLONE_NEWNET) != 0 ||
      ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &loopback) != 0) {
    err(77, "skipped: no network namespace of its own");
  }
}

static void a_peer_starts_keeps_time_and_stops_with_the_clock(void** state) {
  (void)state;
  cp_fixture_open(RATE, 512);
  leave_the_network();
  const CpLinkPlugin* const link = cp_plugin_find("link", "cp_link_plugin", NULL);
  void* const peer = link ? link->open(77) : NULL;
  if (!peer) {
    errx(1, "cannot open a Link peer");
  }
  cp_rig_launch(&cp_rig, (const char*[]){program, "live", "waltz.mid", "--link", NULL});
  cp_rig_rest(&cp_rig, 1.5); // For the peers to find each other
  assert_false(link->read(peer, cp_now_s(), 3).is_playing);
  cp_rig_play(&cp_rig, "waltz.wav", 0.1);

  double off_ms[N_TICKS];
  for (int i = 0; i < N_TICKS; ++i) {
    cp_rig_await(&cp_rig, "tick", FIRST_TICK + i);
    const jack_time_t tick_us = jack_frames_to_time(
        cp_rig.listener.client, (jack_nframes_t)cp_log_last(cp_log, "tick")->frame);
    const double tick_s = cp_now_s() + (double)(int64_t)(tick_us - jack_get_time()) / 1e6;
    const CpLinkState seen = link->read(peer, tick_s, 3);
    assert_true(seen.is_playing);
    off_ms[i] = fabs(remainder(seen.beat - (cp_log_count(cp_log, "tick") - 1) / 24.0, 3)) * 500;
  }
  qsort(off_ms, N_TICKS, sizeof *off_ms, compare);
  print_message("off the clock: median %.2f ms, worst %.2f ms\n", off_ms[N_TICKS / 2],
                off_ms[N_TICKS - 1]);
  CP_ASSERT_NEAR(off_ms[N_TICKS / 2], 0, 125); // A busy machine makes JACK's time stumble

  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  for (time_t since = 0; link->read(peer, cp_now_s(), 3).is_playing;) {
    cp_rig_idle(&cp_rig, &since, "the peer to stop");
  }
  link->close(peer);
}

int main(int argc, char** argv) {
  program = argc > 1 ? argv[1] : program;
  const struct CMUnitTest tests[] = {
      CP_FIXTURE_TEST(a_peer_starts_keeps_time_and_stops_with_the_clock)};
  return cmocka_run_group_tests(tests, cp_fixture_write_waltz, cp_scratch_leave);
}

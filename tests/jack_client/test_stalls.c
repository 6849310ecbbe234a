// A follower that stalls, and a GPU that fails or hangs.
#include "collaparte/follower.h"
#include "tests/jack_client/fixture.h"
#include "tests/jack_client/take.h"

enum {
  RATE = 22050, // Its hops differ in length
};

static void the_clock_coasts_then_stops_and_rejoins(void** state) {
  (void)state;
  cp_fixture_open(RATE, 256);
  cp_fixture_preload("fault_injector");
  cp_rig_launch(&cp_rig, CP_DUET());
  cp_rig_play(&cp_rig, "waltz.wav", 1.7);
  cp_fixture_trouble("stalled-follower", true);
  const jack_nframes_t stalled = cp_rig.listener.now;
  cp_rig_await(&cp_rig, "stop", 1);
  CP_ASSERT_NEAR((double)(cp_log_last(cp_log, "stop")->frame - stalled) / RATE, 1, 0.4);
  CP_ASSERT_NEAR(cp_log_last(cp_log, "tick")->frame, cp_log_last(cp_log, "stop")->frame,
                 RATE / 20.0);
  cp_rig_rest(&cp_rig, 0.1);
  cp_fixture_check_that_no_note_hangs();

  cp_fixture_trouble("stalled-follower", false);
  cp_rig_play(&cp_rig, NULL, 0);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  cp_fixture_check_clock_reached_the_end();
  cp_fixture_check_that_no_note_hangs();
  assert_null(strstr(cp_fixture_summary(), "dropped 0.00"));
}

static void a_follower_that_lags_does_not_make_the_clock_stutter(void** state) {
  (void)state;
  cp_fixture_open(RATE, 256);
  cp_fixture_preload("fault_injector");
  cp_fixture_trouble("stalled-follower", true);
  cp_fixture_trouble("slow-follower", true);
  cp_rig_launch(&cp_rig, CP_DUET());
  cp_rig_play(&cp_rig, "waltz.wav", 0.6);
  cp_fixture_trouble("stalled-follower", false);
  cp_rig_play(&cp_rig, NULL, 3);
  cp_fixture_trouble("slow-follower", false);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  assert_in_range(cp_log_count(cp_log, "stop"), 0, 6);
  cp_fixture_check_that_no_note_hangs();
}

static void a_second_signal_ends_it_while_a_thread_is_stuck(void** state) {
  (void)state;
  cp_fixture_open(RATE, 256);
  cp_fixture_preload("fault_injector");
  cp_rig_launch(&cp_rig, CP_DUET());
  cp_rig_play(&cp_rig, "waltz.wav", 1);
  cp_rig_await(&cp_rig, "start", 1);
  cp_fixture_trouble("stalled-follower", true);
  cp_rig_rest(&cp_rig, 0.2);
  for (time_t since = 0; cp_rig.command; cp_rig_idle(&cp_rig, &since, "the command's exit")) {
    kill(cp_rig.command, SIGTERM);
  }
  assert_int_equal(cp_rig_end(&cp_rig, 0), 128 + SIGTERM);
  assert_int_equal(cp_log_count(cp_log, "stop"), 1);
  cp_fixture_check_that_no_note_hangs();
}

/// Plays so many seconds of the waltz, or with 0 all.
static void perform_on_gpu(const char* fate, const char* hop, const char* folder, double seconds) {
  cp_fixture_open(RATE, 256);
  setenv(fate, hop, 1);
  cp_rig_launch(&cp_rig, CP_DUET("--device", "gpu", "--record", folder));
  unsetenv(fate);
  cp_rig_play(&cp_rig, "waltz.wav", seconds);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  CP_ASSERT_CONTAINS(cp_fixture_said(), "on gpu:0 (stand-in)");
}

/// The outputs ran on. Every hop has its position, which is the player's, within a second of the
/// last.
static void check_takeover(void) {
  cp_fixture_check_unbroken_clock();
  assert_int_equal(cp_fixture_check_that_no_note_hangs(), 4);
  int n = 0;
  int64_t last_frame = INT64_MAX - RATE;
  for (const CpMessage* at = NULL; (at = cp_log_next(cp_log, at, "/collaparte/position")); ++n) {
    CP_ASSERT_NEAR(at->numbers[0], fmin(2.0 * n / CP_HOPS_PER_S, 12), 0.2);
    assert_true(at->frame < last_frame + RATE);
    last_frame = at->frame;
  }
  assert_true(n > 6 * CP_HOPS_PER_S);
}

static void a_gpu_that_works_is_replayed_row_for_row(void** state) {
  (void)state;
  perform_on_gpu("GPU_FAILS_AT", "100000", "works", 2);
  assert_null(strstr(cp_fixture_said(), "failed"));
  assert_true(cp_take_check_replay("works") > 1.5 * CP_HOPS_PER_S);
}

static void the_cpu_takes_over_from_a_gpu_that_fails(void** state) {
  (void)state;
  perform_on_gpu("GPU_FAILS_AT", "570", "fails", 0);
  CP_ASSERT_CONTAINS(cp_fixture_said(), "the CPU follows from here: GPU 0: unspecified failure");
  check_takeover();
}

static void the_cpu_takes_over_from_a_gpu_that_hangs(void** state) {
  (void)state;
  perform_on_gpu("GPU_HANGS_AT", "150", "hangs", 0);
  CP_ASSERT_CONTAINS(cp_fixture_said(), "the CPU follows from here: it gave no answer");
  check_takeover();
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_FIXTURE_TEST(the_clock_coasts_then_stops_and_rejoins),
      CP_FIXTURE_TEST(a_follower_that_lags_does_not_make_the_clock_stutter),
      CP_FIXTURE_TEST(a_second_signal_ends_it_while_a_thread_is_stuck),
      CP_FIXTURE_TEST(a_gpu_that_works_is_replayed_row_for_row),
      CP_FIXTURE_TEST(the_cpu_takes_over_from_a_gpu_that_fails),
      CP_FIXTURE_TEST(the_cpu_takes_over_from_a_gpu_that_hangs),
  };
  return cmocka_run_group_tests(tests, cp_fixture_write_waltz, cp_scratch_leave);
}

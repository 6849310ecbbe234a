// `collaparte live` under PipeWire's JACK, with a private pipewire. That waits for no client, so a
// busy machine can cost the listener a cycle's messages, and these tests count no ticks.
#include "jack_client/hardware.h"
#include "tests/cli/run.h"
#include "tests/jack_client/fixture.h"

#include <err.h>
#include <lo/lo.h>
#include <sys/wait.h>

#define RUN(...) waitpid(cp_spawn((const char*[]){__VA_ARGS__, NULL}, NULL), NULL, 0)

/// Frames a tick, over the last two beats.
static double tick_frames(void) {
  cp_rig_await(&cp_rig, "tick", cp_log_count(cp_log, "tick") + 49);
  const CpMessage* tick = NULL;
  for (int i = cp_log_count(cp_log, "tick"); i > 48; --i) {
    tick = cp_log_next(cp_log, tick, "tick");
  }
  return tick ? (double)(cp_log_last(cp_log, "tick")->frame - tick->frame) / 48 : 0;
}

static void check_ending(void) {
  assert_int_equal(cp_rig_end(&cp_rig, 0), 0);
  CP_ASSERT_CONTAINS(cp_fixture_said(), "followed to the end");
  assert_true(cp_log_last(cp_log, "stop") > cp_log_last(cp_log, "tick"));
  assert_true(cp_fixture_check_that_no_note_hangs() >= 3);
}

static void keeps_its_tempo_when_the_rate_changes_under_it(void** state) {
  (void)state;
  cp_fixture_open(48000, 2048);
  cp_rig_launch(&cp_rig, CP_DUET("--input", "waltz.wav", "--timebase"));
  cp_rig_await(&cp_rig, "tick", 24);
  CP_ASSERT_NEAR(tick_frames(), 48000 / 48.0, 150);
  RUN("pw-metadata", "-n", "settings", "0", "clock.force-rate", "32000");
  cp_fixture_await_saying("JACK now runs at 32000 Hz");
  cp_rig_rest(&cp_rig, 0.3);
  CP_ASSERT_NEAR(tick_frames(), 32000 / 48.0, 100);
  check_ending();
  assert_int_equal(cp_log_last(cp_log, "rolling")->numbers[0], 4);
}

static void goes_on_when_pipewire_restarts(void** state) {
  (void)state;
  cp_fixture_open(48000, 2048);
  cp_rig_launch(&cp_rig, CP_DUET("--input", "waltz.wav"));
  cp_rig_await(&cp_rig, "tick", 48);
  cp_rig_stop_server(&cp_rig, SIGKILL);
  cp_fixture_await_saying("the JACK server has stopped");
  cp_rig_start_server(&cp_rig, 48000, 2048);
  cp_rig_await(&cp_rig, "continue", 1);
  check_ending();
}

static void another_part_keeps_the_connections(void** state) {
  (void)state;
  cp_fixture_open(48000, 2048);
  cp_rig_launch(&cp_rig, CP_DUET("--control", cp_fixture_control_port(), "--count-in", "1"));
  cp_fixture_await_saying("waiting");
  cp_fixture_send("/collaparte/follow", "i", 2, LO_ARGS_END);
  cp_fixture_await_saying("did not start");
  cp_rig_rest(&cp_rig, 1);
  cp_fixture_send("/collaparte/lead-in", "i", 1, LO_ARGS_END);
  cp_fixture_send("/collaparte/goto", "i", 2, LO_ARGS_END);
  cp_fixture_send("/collaparte/start", "", LO_ARGS_END);
  for (time_t since = 0; !cp_fixture_find_midi(NULL, 0x90, 67);) { // The waltz's second note
    cp_rig_idle(&cp_rig, &since, "the other part");
  }
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  assert_null(strstr(cp_fixture_said(), "server"));
}

static void a_second_master_or_a_taken_name_is_refused(void** state) {
  (void)state;
  cp_fixture_open(48000, 2048);
  cp_rig_launch(&cp_rig, CP_DUET("--timebase"));
  cp_fixture_await_saying("waiting");
  cp_assert_fails("live waltz.mid --name second --timebase", 1, "is the timebase master");
  cp_assert_fails(cp_format("live waltz.mid --name %s", cp_rig.name), 1, "is already running");
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
}

static void rehearse_needs_no_wrapper(void** state) {
  (void)state;
  cp_fixture_open(48000, 2048);
  const CpRun run = cp_run_under("env -u LD_LIBRARY_PATH JACK_DEFAULT_SERVER=collaparte-none",
                                 "rehearse duet.mid --follow 1");
  assert_true(run.status == 1 && cp_count_lines(run.err) == 1);
  CP_ASSERT_CONTAINS(run.err, "there is no microphone"); // So it has reached this server
}

static void add_device(const char* name, const char* factory, const char* media_class) {
  RUN("pw-cli", "create-node", "adapter",
      cp_format("{ node.name = %s factory.name = %s media.class = %s object.linger = true "
                "adapter.auto-port-config = { mode = dsp monitor = true } }",
                name, factory, media_class));
}

static void rehearse_takes_the_default_devices_even_if_virtual(void** state) {
  (void)state;
  cp_fixture_open(48000, 2048);
  add_device("card", "audiotestsrc", "Audio/Source");
  add_device("screen", "support.null-audio-sink", "Audio/Sink");
  add_device("denoised", "support.null-audio-sink", "Audio/Source/Virtual");
  add_device("speakers", "support.null-audio-sink", "Audio/Sink");
  RUN("pw-metadata", "0", "default.audio.sink", "{\"name\": \"speakers\"}");
  const char* const sources[] = {"card", "denoised"};
  for (size_t i = 0; i < 2; ++i) {
    RUN("pw-metadata", "0", "default.audio.source", cp_format("{\"name\": \"%s\"}", sources[i]));
    CpHardware hardware;
    assert_true(cp_hardware_find(&hardware));
    CP_ASSERT_CONTAINS(hardware.microphone.names[0], cp_format("%s:capture_", sources[i]));
    assert_int_equal(hardware.speakers.count, 2);
    CP_ASSERT_CONTAINS(hardware.speakers.names[0], "speakers:playback_");
  }
}

int main(int argc, char** argv) {
  if (argc == 1 && !cp_server_is_pipewire()) {
    execlp("pw-jack", "pw-jack", argv[0], "--again", NULL);
  }
  if (!cp_server_is_pipewire()) {
    errx(77, "skipped: this needs pipewire and pw-jack");
  }
  const struct CMUnitTest tests[] = {
      CP_FIXTURE_TEST(keeps_its_tempo_when_the_rate_changes_under_it),
      CP_FIXTURE_TEST(rehearse_needs_no_wrapper),
      CP_FIXTURE_TEST(rehearse_takes_the_default_devices_even_if_virtual),
      CP_FIXTURE_TEST(goes_on_when_pipewire_restarts),
      CP_FIXTURE_TEST(another_part_keeps_the_connections),
      CP_FIXTURE_TEST(a_second_master_or_a_taken_name_is_refused),
  };
  return cmocka_run_group_tests(tests, cp_fixture_write_waltz, cp_scratch_leave);
}

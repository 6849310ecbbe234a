// A server that dies and comes back, and a receiver that does.
#include "tests/jack_client/fixture.h"
#include "tests/jack_client/take.h"

#include <lo/lo.h>

enum {
  BASS_NOTE_ON = 0x91,
  BASS_CONTROLLER = 0xB1,
  BASS_PROGRAM = 0xC1,
  ALL_NOTES_OFF = 123,
};

/// Returns how many messages came before.
static size_t lose_server(int signal) {
  cp_rig_stop_server(&cp_rig, signal);
  cp_fixture_await_saying("the JACK server has stopped");
  assert_int_equal(cp_log_count(cp_log, "stop"), 0);
  return cp_log->n_messages;
}

static void check_tick_frames(const CpMessage* after, double expected) {
  const CpMessage* const first = cp_log_next(cp_log, after, "tick");
  int n_ticks = 0;
  for (const CpMessage* tick = first; (tick = cp_log_next(cp_log, tick, "tick"));) {
    ++n_ticks;
  }
  assert_true(n_ticks >= 48);
  CP_ASSERT_NEAR(cp_log_last(cp_log, "tick")->frame - first->frame, n_ticks * expected,
                 n_ticks * expected / 8);
}

static void goes_on_with_its_connections_place_and_take(void** state) {
  (void)state;
  cp_fixture_open(48000, 512);
  cp_rig_launch(&cp_rig, CP_LIVE("duet.mid", "--follow", "1", "--record", "take", "--timebase"));
  char accompaniment[64];
  snprintf(accompaniment, sizeof accompaniment, "%s:accompaniment", cp_rig.name);
  cp_rig_connect(&cp_rig, cp_rig.listener.notes, accompaniment); // By hand
  cp_rig_play(&cp_rig, "waltz.wav", 2.2);
  const size_t n_before = lose_server(SIGKILL);
  for (time_t since = 0; strcmp(cp_log_last(cp_log, "/collaparte/state")->text, "paused") != 0;) {
    cp_rig_idle(&cp_rig, &since, "OSC to say so");
  }

  cp_rig_start_server(&cp_rig, 48000, 256);
  cp_fixture_await_saying("JACK is running again");
  cp_rig_play(&cp_rig, NULL, 0);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);

  const CpMessage* const death = &cp_log->messages[n_before - 1];
  const CpMessage* const silence = cp_fixture_find_midi(death, BASS_CONTROLLER, ALL_NOTES_OFF);
  assert_true(cp_log_next(cp_log, death, "stop") < cp_log_next(cp_log, death, "tick"));
  assert_non_null(silence);
  assert_non_null(cp_fixture_find_midi(silence, BASS_PROGRAM, 42));
  assert_non_null(cp_fixture_find_midi(silence, BASS_NOTE_ON, 36));
  cp_fixture_check_that_no_note_hangs();
  cp_fixture_check_clock_reached_the_end();
  assert_int_equal(cp_log_last(cp_log, "rolling")->numbers[0], 4);
  for (const CpMessage* at = death; (at = cp_log_next(cp_log, at, "/collaparte/position"));) {
    assert_true(at->numbers[0] >= 3);
  }
  CP_ASSERT_CONTAINS(cp_take_read("take", "journal"), " gap ");
  assert_true(cp_take_check_replay("take") > 600);
}

static void goes_on_with_its_input_file_at_another_rate(void** state) {
  (void)state;
  cp_fixture_open(48000, 512);
  cp_rig_launch(&cp_rig, CP_DUET("--input", "waltz.wav", "--record", "rates"));
  cp_rig_await(&cp_rig, "tick", 72);
  lose_server(SIGTERM);
  cp_rig_start_server(&cp_rig, 32000, 512);
  assert_int_equal(cp_rig_end(&cp_rig, 0), 0);
  CP_ASSERT_CONTAINS(cp_fixture_said(), "JACK now runs at 32000 Hz");
  cp_fixture_check_clock_reached_the_end();
  check_tick_frames(cp_log_last(cp_log, "continue"), 32000 / 48.0);
  cp_fixture_check_that_no_note_hangs();
  assert_true(cp_take_check_replay("rates") > 600);
}

static void keeps_a_hold_that_was_given_with_no_server(void** state) {
  (void)state;
  cp_fixture_open(48000, 512);
  cp_rig_launch(&cp_rig, CP_LIVE("waltz.mid", "--control", cp_fixture_control_port()));
  cp_rig_play(&cp_rig, "waltz.wav", 1.2);
  lose_server(SIGTERM);
  cp_fixture_send("/collaparte/hold", "", LO_ARGS_END);
  cp_fixture_await_saying("holding");
  cp_rig_start_server(&cp_rig, 48000, 512);
  cp_rig_await(&cp_rig, "stop", 1);
  cp_rig_rest(&cp_rig, 1.6);
  assert_int_equal(cp_log_count(cp_log, "continue"), 0);
  cp_fixture_send("/collaparte/resume", "", LO_ARGS_END);
  cp_rig_await(&cp_rig, "continue", 1);
}

static void start_musescore(void) {
  cp_fixture_open(48000, 512);
  cp_rig_launch(&cp_rig, CP_LIVE("waltz.mid", "--osc-style", "musescore"));
  cp_rig_play(&cp_rig, "waltz.wav", 1.2);
  cp_rig_await(&cp_rig, "/actions/play", 1);
}

static void stops_musescore_and_can_end_with_no_server(void** state) {
  (void)state;
  start_musescore();
  lose_server(SIGTERM);
  cp_rig_await(&cp_rig, "/actions/play", 2);
  assert_int_equal(cp_rig_end(&cp_rig, SIGINT), 0);
  assert_int_equal(cp_log_count(cp_log, "/actions/play"), 2);
}

static void stops_musescore_and_can_end_with_a_server_that_hangs(void** state) {
  (void)state;
  start_musescore();
  kill(cp_rig.server.pid, SIGSTOP);
  cp_fixture_await_saying("the JACK server hangs");
  cp_rig_await(&cp_rig, "/actions/play", 2);
  const int exit_status = cp_rig_end(&cp_rig, SIGINT);
  kill(cp_rig.server.pid, SIGCONT);
  assert_int_equal(exit_status, 1);
  CP_ASSERT_CONTAINS(cp_fixture_said(), "the JACK server does not answer");
}

static void takes_back_a_receiver_that_has_restarted(void** state) {
  (void)state;
  cp_fixture_open(48000, 512);
  cp_rig_launch(&cp_rig, CP_DUET());
  cp_rig_play(&cp_rig, "waltz.wav", 1.2);
  cp_listener_leave(&cp_rig.listener);
  cp_fixture_await_saying("will be connected again");
  const size_t n_before = cp_log->n_messages;
  cp_listener_join(&cp_rig.listener);
  cp_rig_play(&cp_rig, NULL, 0);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  assert_non_null(cp_fixture_find_midi(&cp_log->messages[n_before - 1], BASS_PROGRAM, 42));
  cp_fixture_check_clock_reached_the_end();
  cp_fixture_check_that_no_note_hangs();
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_FIXTURE_TEST(goes_on_with_its_connections_place_and_take),
      CP_FIXTURE_TEST(goes_on_with_its_input_file_at_another_rate),
      CP_FIXTURE_TEST(keeps_a_hold_that_was_given_with_no_server),
      CP_FIXTURE_TEST(stops_musescore_and_can_end_with_no_server),
      CP_FIXTURE_TEST(stops_musescore_and_can_end_with_a_server_that_hangs),
      CP_FIXTURE_TEST(takes_back_a_receiver_that_has_restarted),
  };
  return cmocka_run_group_tests(tests, cp_fixture_write_waltz, cp_scratch_leave);
}

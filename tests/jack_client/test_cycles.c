// Upsets to the cycles of a server that keeps running, and to the input.
#include "tests/jack_client/fixture.h"

enum {
  RATE = 48000,
  TICK_FRAMES = 1000, // At the waltz's tempo
};

static void launch(int period_frames) {
  cp_fixture_open(RATE, period_frames);
  cp_rig_launch(&cp_rig, CP_DUET());
}

static void play_to_the_end(void) {
  cp_rig_play(&cp_rig, NULL, 0);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  assert_true(cp_fixture_check_that_no_note_hangs() >= 4);
}

static void period_changes_lose_no_frame_and_no_tick(void** state) {
  (void)state;
  static const jack_nframes_t periods[] = {4096, 128, 2048, 512};
  launch(256);
  cp_rig_play(&cp_rig, "waltz.wav", 1.5);
  for (size_t i = 0; i < CP_COUNT(periods); ++i) {
    assert_int_equal(jack_set_buffer_size(cp_rig.listener.client, periods[i]), 0);
    cp_rig_rest(&cp_rig, 0.7);
  }
  play_to_the_end();
  cp_fixture_check_unbroken_clock();
  CP_ASSERT_CONTAINS(cp_fixture_summary(), "dropped 0.00 s");
}

static void the_frame_counter_wraps_unnoticed(void** state) {
  (void)state;
  cp_fixture_preload("fault_injector");
  cp_fixture_trouble("old-server", true);
  launch(512);
  cp_rig_play(&cp_rig, "waltz.wav", 3);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  assert_int_equal(cp_log_count(cp_log, "stop"), 1);
  assert_true(cp_log_count(cp_log, "tick") > 100);
  const CpMessage* tick = cp_log_next(cp_log, NULL, "tick");
  for (const CpMessage* next = NULL; (next = cp_log_next(cp_log, tick, "tick")); tick = next) {
    CP_ASSERT_NEAR(next->frame - tick->frame, TICK_FRAMES, TICK_FRAMES / 2.0);
  }
  CP_ASSERT_CONTAINS(cp_fixture_summary(), "dropped 0.00 s");
}

static void an_xrun_is_counted_and_its_ticks_go_late(void** state) {
  (void)state;
  launch(2048);
  cp_rig_play(&cp_rig, "waltz.wav", 2.2);
  kill(cp_rig.command, SIGSTOP);
  usleep(2700000); // The server waits two seconds, and then goes on without it
  kill(cp_rig.command, SIGCONT);
  play_to_the_end();
  cp_fixture_check_unbroken_clock();
  assert_null(strstr(cp_fixture_summary(), "xruns 0"));
  assert_null(strstr(cp_fixture_summary(), "dropped 0.00"));
}

static void sits_out_freewheeling(void** state) {
  (void)state;
  launch(512);
  cp_rig_play(&cp_rig, "waltz.wav", 2.2);
  assert_int_equal(jack_set_freewheel(cp_rig.listener.client, true), 0);
  cp_fixture_await_saying("JACK is freewheeling");
  cp_rig_await(&cp_rig, "stop", 1);
  cp_rig_rest(&cp_rig, 30);
  assert_true(cp_log_last(cp_log, "tick") < cp_log_last(cp_log, "stop"));
  cp_fixture_check_that_no_note_hangs();

  assert_int_equal(jack_set_freewheel(cp_rig.listener.client, false), 0);
  cp_fixture_await_saying("JACK is running again");
  play_to_the_end();
  cp_fixture_check_clock_reached_the_end();
  assert_true(cp_log_count(cp_log, "stop") >= 3); // Hardware was cut off from the first
  CP_ASSERT_CONTAINS(cp_fixture_summary(), "dropped 0.0");
  const double heard_s = strtod(strstr(cp_fixture_summary(), " in ") + strlen(" in "), NULL);
  assert_true(heard_s > 6 && heard_s < 30); // The engine's time stood still
}

static void stops_without_its_input_and_goes_on_with_it(void** state) {
  (void)state;
  launch(512);
  cp_rig_play(&cp_rig, "waltz.wav", 2.2);
  char input[64];
  snprintf(input, sizeof input, "%s:in", cp_rig.name);
  jack_client_t* const client = cp_rig.listener.client;
  assert_int_equal(jack_disconnect(client, cp_file_player_port(cp_rig.player), input), 0);
  cp_fixture_await_saying("nothing is connected to the input");
  cp_rig_await(&cp_rig, "stop", 1);
  cp_rig_rest(&cp_rig, 2.7); // A chord waits 2.5 s for a silent soloist
  cp_fixture_check_that_no_note_hangs();
  assert_int_equal(jack_port_connected(jack_port_by_name(client, input)), 0); // It was meant

  cp_fixture_write_take("rest.wav", "waltz.mid", 4, 12, (CpPace){.bpm = 120}, 0.5);
  cp_rig_play(&cp_rig, "rest.wav", 1);
  play_to_the_end();
  cp_fixture_check_clock_reached_the_end();
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_FIXTURE_TEST(period_changes_lose_no_frame_and_no_tick),
      CP_FIXTURE_TEST(the_frame_counter_wraps_unnoticed),
      CP_FIXTURE_TEST(an_xrun_is_counted_and_its_ticks_go_late),
      CP_FIXTURE_TEST(sits_out_freewheeling),
      CP_FIXTURE_TEST(stops_without_its_input_and_goes_on_with_it),
  };
  return cmocka_run_group_tests(tests, cp_fixture_write_waltz, cp_scratch_leave);
}

// `collaparte live` under a real JACK server. All times are frame counts of that server.
#include "collaparte/conductor.h"
#include "tests/jack_client/fixture.h"

enum {
  N_QUARTERS = 12,
  BEATS = 3,
};

// Loose enough for a busy machine, but under half a beat.
static const double TOLERANCE_S = 0.2;

static CpPassage truth;

static int make_files(void** state) {
  if (cp_scratch_enter(state)) {
    return -1;
  }
  cp_fixture_write_score("score.mid", BEATS, CP_WALTZ);
  cp_fixture_write_score("other.mid", 4, "F#4:1 C#5 Bb4 Eb4 Ab4 F#3 C#4 Bb3");
  truth = cp_fixture_write_take("take.wav", "score.mid", 0, N_QUARTERS,
                                (CpPace){.bpm = 120, .end_bpm = 100}, 1);
  return 0;
}

/// Plays so many seconds of the take, or with 0 all, and sends a signal.
static void perform(const char* const* command, double seconds, int signal) {
  cp_rig_launch(&cp_rig, command);
  cp_rig_play(&cp_rig, "take.wav", seconds);
  assert_int_equal(cp_rig_end(&cp_rig, signal), 0);
}

/// Checks that all the MIDI is one Start, then ticks, then one Stop.
static void check_order(void) {
  assert_int_equal(cp_log_count(cp_log, "start"), 1);
  assert_int_equal(cp_log_count(cp_log, "stop"), 1);
  assert_int_equal(cp_log_count(cp_log, "continue") + cp_log_count(cp_log, "song-position"), 0);
  const CpMessage* const start = cp_log_next(cp_log, NULL, "start");
  const CpMessage* const first_tick = cp_log_next(cp_log, NULL, "tick");
  assert_true(first_tick > start);
  CP_ASSERT_NEAR(first_tick->frame - start->frame, cp_rig.sample_rate / 1000.0, 1);
  assert_null(cp_log_next(cp_log, cp_log_next(cp_log, NULL, "stop"), "tick"));
}

static void check_ticks(void) {
  int n = 0;
  double previous_s = 0;
  double previous_interval_s = 0;
  for (const CpMessage* tick = NULL; (tick = cp_log_next(cp_log, tick, "tick")); ++n) {
    const double seconds = (double)tick->frame / cp_rig.sample_rate;
    CP_ASSERT_NEAR(seconds, cp_passage_seconds(&truth, (double)n / CP_TICKS_PER_QUARTER),
                   n < CP_TICKS_PER_QUARTER ? 2 * TOLERANCE_S : TOLERANCE_S);
    if (n >= 2) { // Ticks rounded to periods would differ by far more
      CP_ASSERT_NEAR((seconds - previous_s) / previous_interval_s, 1, 0.15);
    }
    previous_interval_s = seconds - previous_s;
    previous_s = seconds;
  }
}

static void check_beats(void) {
  int n = 0;
  for (const CpMessage* beat = NULL; (beat = cp_log_next(cp_log, beat, "/collaparte/beat")); ++n) {
    assert_string_equal(beat->types, "ii");
    assert_int_equal((int)beat->numbers[0], 1 + n / BEATS);
    assert_int_equal((int)beat->numbers[1], 1 + n % BEATS);
  }
  assert_int_equal(n, (cp_log_count(cp_log, "tick") + CP_TICKS_PER_QUARTER - 1) /
                          CP_TICKS_PER_QUARTER);
}

/// A position comes for every hop, so their count is a clock that no delay in reading can upset.
static void check_positions(void) {
  int n = 0;
  for (const CpMessage* at = NULL; (at = cp_log_next(cp_log, at, "/collaparte/position")); ++n) {
    assert_string_equal(at->types, "fif");
    const double quarter = at->numbers[0];
    CP_ASSERT_NEAR(quarter, cp_passage_quarter(&truth, truth.start_s + (double)n / CP_HOPS_PER_S),
                   0.5);
    CP_ASSERT_NEAR((at->numbers[1] - 1) * BEATS + at->numbers[2] - 1, quarter, 1e-4);
  }
  assert_true(n > (truth.end_s - truth.start_s) * CP_HOPS_PER_S);
}

static void check_states(void) {
  const CpMessage* state = cp_log_next(cp_log, NULL, "/collaparte/state");
  assert_string_equal(state->types, "sf");
  assert_string_equal(state->text, "waiting");
  int n_following = 0;
  while ((state = cp_log_next(cp_log, state, "/collaparte/state"))) {
    if (strcmp(state->text, "following") == 0) {
      ++n_following;
      CP_ASSERT_NEAR(state->numbers[1], 0.5, 0.5);
      const CpMessage* const tempo = cp_log_next(cp_log, state, "/collaparte/tempo");
      assert_string_equal(tempo->types, "f");
      CP_ASSERT_NEAR(tempo->numbers[0], 110, 25);
    }
  }
  assert_true(n_following > 9 * (truth.end_s - truth.start_s));
}

static void follows_another_client_to_the_end(void** state) {
  (void)state;
  cp_fixture_open(48000, 512);
  perform(CP_LIVE("score.mid"), 0, SIGTERM);
  check_order();
  assert_int_equal(cp_log_count(cp_log, "tick"), N_QUARTERS * CP_TICKS_PER_QUARTER);
  assert_true((double)cp_log_last(cp_log, "start")->frame >= truth.start_s * cp_rig.sample_rate);
  assert_true(cp_log_last(cp_log, "stop")->frame < cp_rig.signal_frame);
  assert_int_equal(cp_log_count(cp_log, "rolling"), 0);
  check_ticks();
  check_beats();
  check_positions();
  check_states();
}

static void check_interruption(int signal) {
  perform(CP_LIVE("score.mid"), 2, signal);
  check_order();
  check_ticks();
  check_beats();
  assert_in_range(cp_log_last(cp_log, "stop")->frame, cp_rig.signal_frame,
                  cp_rig.signal_frame + cp_rig.sample_rate);
}

static void sends_stop_on_sigterm(void** state) {
  (void)state;
  cp_fixture_open(44100, 1024);
  check_interruption(SIGTERM);
}

static void sends_stop_on_ctrl_c(void** state) {
  (void)state;
  cp_fixture_open(22050, 128);
  check_interruption(SIGINT);
}

static void plays_an_input_file_and_exits(void** state) {
  (void)state;
  cp_fixture_open(96000, 1024);
  cp_rig_launch(&cp_rig, CP_LIVE("score.mid", "--input", "take.wav"));
  assert_int_equal(cp_rig_end(&cp_rig, 0), 0);
  check_order();
  assert_int_equal(cp_log_count(cp_log, "tick"), N_QUARTERS * CP_TICKS_PER_QUARTER);
  check_positions();
}

static void names_the_piece_of_a_repertoire(void** state) {
  (void)state;
  cp_fixture_open(48000, 512);
  perform(CP_LIVE("other.mid", "score.mid"), 5, SIGTERM);
  const CpMessage* const piece = cp_log_last(cp_log, "/collaparte/piece");
  assert_string_equal(piece->types, "s");
  assert_string_equal(piece->text, "score.mid");
  assert_true(cp_log_count(cp_log, "tick") > CP_TICKS_PER_QUARTER);
}

static void plays_musescore_and_leaves_it_stopped(void** state) {
  (void)state;
  cp_fixture_open(48000, 512);
  perform(CP_LIVE("score.mid", "--osc-style", "musescore"), 3, SIGTERM);
  assert_int_equal(cp_log_count(cp_log, "/collaparte/state"), 0);
  assert_int_equal(cp_log_count(cp_log, "/actions/play"), 2);
  const CpMessage* const play = cp_log_next(cp_log, NULL, "/actions/play");
  assert_string_equal(play->types, "");
  assert_true(play->frame < cp_rig.signal_frame);
  assert_true(cp_log_last(cp_log, "/actions/play")->frame >= cp_rig.signal_frame);
  assert_true(cp_log_count(cp_log, "/tempo") > 2);
  assert_string_equal(cp_log_next(cp_log, play, "/tempo")->types, "i");
}

static void says_how_to_start_a_server(void** state) {
  setenv("JACK_DEFAULT_SERVER", strrchr(*state, '/') + 1, 1);
  jack_client_t* client = NULL;
  CpError error;
  assert_int_equal(cp_graph_join("collaparte", &client, &error), CP_ERR_IO);
  assert_non_null(strstr(error.message, "jackd -d"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_FIXTURE_TEST(follows_another_client_to_the_end),
      CP_FIXTURE_TEST(sends_stop_on_sigterm),
      CP_FIXTURE_TEST(sends_stop_on_ctrl_c),
      CP_FIXTURE_TEST(plays_an_input_file_and_exits),
      CP_FIXTURE_TEST(names_the_piece_of_a_repertoire),
      CP_FIXTURE_TEST(plays_musescore_and_leaves_it_stopped),
      cmocka_unit_test(says_how_to_start_a_server),
  };
  return cmocka_run_group_tests(tests, make_files, cp_scratch_leave);
}

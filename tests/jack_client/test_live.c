// `collaparte live` under a real JACK server. All times are frame counts of that server.
#include "collaparte/conductor.h"
#include "tests/jack_client/rig.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"
#include "tests/support/testing.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
  N_QUARTERS = 12,
  BEATS = 3,
};

// Loose enough for a busy machine, but under half a beat.
static const double TOLERANCE_S = 0.2;

static char folder[] = P_tmpdir "/collaparte-live-XXXXXX";
static CpPassage truth;

static int make_files(void** state) {
  (void)state;
  if (!mkdtemp(folder) || chdir(folder)) {
    return -1;
  }
  CpSketch sketch = {.bpm = 120, .beats = BEATS};
  cp_sketch_enter(&sketch, 0, "C3+E4:1 G4 C5  F3+A4 F4:0.5 A4 D5:1  G3+B4 D4 F4  C3+E4 G4 C4");
  cp_sketch_write(&sketch, "score.mid");
  CpScore* const score = cp_sketch_load(&sketch);
  CpPerformance take = {.score = score, .random = cp_random(1)};
  cp_perform_rest(&take, 0.6);
  cp_perform(&take, 0, N_QUARTERS, (CpPace){.bpm = 120, .end_bpm = 100});
  cp_perform_rest(&take, 1);
  truth = take.passages[0];
  CpSound sound = cp_sound_render(&take, (CpTone){.sample_rate = 32000});
  cp_sound_add_noise(&sound, -70, 1);
  cp_sound_write(&sound, "take.wav");

  free(sound.samples);
  cp_performance_clear(&take);
  cp_score_free(score);
  cp_sketch_clear(&sketch);
  CpSketch other = {.bpm = 120};
  cp_sketch_enter(&other, 0, "F#4:1 C#5 Bb4 Eb4 Ab4 F#3 C#4 Bb3");
  cp_sketch_write(&other, "other.mid");
  cp_sketch_clear(&other);
  return 0;
}

static int remove_files(void** state) {
  (void)state;
  return unlink("score.mid") || unlink("other.mid") || unlink("take.wav") || rmdir(folder);
}

/// The next message with this name after `previous`, or the first after NULL.
static const CpMessage* next(const CpRigLog* log, const CpMessage* previous, const char* name) {
  for (size_t i = previous ? (size_t)(previous - log->messages) + 1 : 0; i < log->n_messages; ++i) {
    if (strcmp(log->messages[i].name, name) == 0) {
      return &log->messages[i];
    }
  }
  return NULL;
}

static int count(const CpRigLog* log, const char* name) {
  int n = 0;
  for (const CpMessage* message = NULL; (message = next(log, message, name));) {
    ++n;
  }
  return n;
}

/// Checks that all the MIDI is one Start, then ticks, then one Stop.
static void check_order(const CpRigLog* log, const CpRig* rig) {
  assert_int_equal(log->exit_status, 0);
  assert_int_equal(count(log, "start"), 1);
  assert_int_equal(count(log, "stop"), 1);
  assert_int_equal(count(log, "continue") + count(log, "song-position"), 0);
  const CpMessage* const start = next(log, NULL, "start");
  const CpMessage* const first_tick = next(log, NULL, "tick");
  assert_true(first_tick > start);
  CP_ASSERT_NEAR(first_tick->frame - start->frame, rig->sample_rate / 1000.0, 1);
  assert_null(next(log, next(log, NULL, "stop"), "tick"));
}

static void check_ticks(const CpRigLog* log, const CpRig* rig) {
  int n = 0;
  double previous_s = 0;
  double previous_interval_s = 0;
  for (const CpMessage* tick = NULL; (tick = next(log, tick, "tick")); ++n) {
    const double seconds = (double)tick->frame / rig->sample_rate;
    CP_ASSERT_NEAR(seconds, cp_passage_seconds(&truth, (double)n / CP_TICKS_PER_QUARTER),
                   n < CP_TICKS_PER_QUARTER ? 2 * TOLERANCE_S : TOLERANCE_S);
    if (n >= 2) { // Ticks rounded to periods would differ by far more
      CP_ASSERT_NEAR((seconds - previous_s) / previous_interval_s, 1, 0.15);
    }
    previous_interval_s = seconds - previous_s;
    previous_s = seconds;
  }
}

static void check_beats(const CpRigLog* log) {
  int n = 0;
  for (const CpMessage* beat = NULL; (beat = next(log, beat, "/collaparte/beat")); ++n) {
    assert_string_equal(beat->types, "ii");
    assert_int_equal((int)beat->numbers[0], 1 + n / BEATS);
    assert_int_equal((int)beat->numbers[1], 1 + n % BEATS);
  }
  assert_int_equal(n, (count(log, "tick") + CP_TICKS_PER_QUARTER - 1) / CP_TICKS_PER_QUARTER);
}

/// A position comes for every hop, so their count is a clock that no delay in reading can upset.
static void check_positions(const CpRigLog* log) {
  int n = 0;
  for (const CpMessage* at = NULL; (at = next(log, at, "/collaparte/position")); ++n) {
    assert_string_equal(at->types, "fif");
    const double quarter = at->numbers[0];
    CP_ASSERT_NEAR(quarter, cp_passage_quarter(&truth, truth.start_s + (double)n / CP_HOPS_PER_S),
                   0.5);
    CP_ASSERT_NEAR((at->numbers[1] - 1) * BEATS + at->numbers[2] - 1, quarter, 1e-4);
  }
  assert_true(n > (truth.end_s - truth.start_s) * CP_HOPS_PER_S);
}

static void check_states(const CpRigLog* log) {
  const CpMessage* state = next(log, NULL, "/collaparte/state");
  assert_string_equal(state->types, "sf");
  assert_string_equal(state->text, "waiting");
  int n_following = 0;
  while ((state = next(log, state, "/collaparte/state"))) {
    if (strcmp(state->text, "following") == 0) {
      ++n_following;
      CP_ASSERT_NEAR(state->numbers[1], 0.5, 0.5);
      const CpMessage* const tempo = next(log, state, "/collaparte/tempo");
      assert_string_equal(tempo->types, "f");
      CP_ASSERT_NEAR(tempo->numbers[0], 110, 25);
    }
  }
  assert_true(n_following > 9 * (truth.end_s - truth.start_s));
}

static const char* const LIVE[] = {CP_PROGRAM, "live", "score.mid", "--device", "cpu", NULL};

static void follows_another_client_to_the_end(void** state) {
  (void)state;
  const CpRig rig = {48000, 512, LIVE, "take.wav", .signal = SIGTERM};
  const CpRigLog log = cp_rig_run(&rig);
  check_order(&log, &rig);
  assert_int_equal(count(&log, "tick"), N_QUARTERS * CP_TICKS_PER_QUARTER);
  assert_true((double)next(&log, NULL, "start")->frame >= truth.start_s * rig.sample_rate);
  assert_true(next(&log, NULL, "stop")->frame < log.signal_frame);
  check_ticks(&log, &rig);
  check_beats(&log);
  check_positions(&log);
  check_states(&log);
  free(log.messages);
}

static void check_interruption(const CpRig* rig) {
  const CpRigLog log = cp_rig_run(rig);
  check_order(&log, rig);
  check_ticks(&log, rig);
  check_beats(&log);
  assert_in_range(next(&log, NULL, "stop")->frame, log.signal_frame,
                  log.signal_frame + rig->sample_rate);
  free(log.messages);
}

static void sends_stop_on_sigterm(void** state) {
  (void)state;
  check_interruption(&(CpRig){44100, 1024, LIVE, "take.wav", .seconds = 2.5, .signal = SIGTERM});
}

static void sends_stop_on_ctrl_c(void** state) {
  (void)state;
  check_interruption(&(CpRig){22050, 128, LIVE, "take.wav", .seconds = 2.5, .signal = SIGINT});
}

static void plays_an_input_file_and_exits(void** state) {
  (void)state;
  const CpRig rig = {96000, 1024,
                     .command = (const char*[]){CP_PROGRAM, "live", "score.mid", "--device", "cpu",
                                                "--input", "take.wav", NULL}};
  const CpRigLog log = cp_rig_run(&rig);
  check_order(&log, &rig);
  assert_int_equal(count(&log, "tick"), N_QUARTERS * CP_TICKS_PER_QUARTER);
  check_positions(&log);
  free(log.messages);
}

static void names_the_piece_of_a_repertoire(void** state) {
  (void)state;
  const CpRig rig = {
      48000,
      512,
      (const char*[]){CP_PROGRAM, "live", "other.mid", "score.mid", "--device", "cpu", NULL},
      "take.wav",
      .seconds = 5,
      .signal = SIGTERM};
  const CpRigLog log = cp_rig_run(&rig);
  assert_int_equal(log.exit_status, 0);
  const char* name = "";
  for (const CpMessage* piece = NULL; (piece = next(&log, piece, "/collaparte/piece"));) {
    assert_string_equal(piece->types, "s");
    name = piece->text;
  }
  assert_string_equal(name, "score.mid");
  assert_true(count(&log, "tick") > CP_TICKS_PER_QUARTER);
  free(log.messages);
}

static void plays_musescore_and_leaves_it_stopped(void** state) {
  (void)state;
  const CpRig rig = {48000,
                     512,
                     (const char*[]){CP_PROGRAM, "live", "score.mid", "--device", "cpu",
                                     "--osc-style", "musescore", NULL},
                     "take.wav",
                     .seconds = 3,
                     .signal = SIGTERM};
  const CpRigLog log = cp_rig_run(&rig);
  assert_int_equal(log.exit_status, 0);
  assert_int_equal(count(&log, "/collaparte/state"), 0);
  assert_int_equal(count(&log, "/actions/play"), 2);
  const CpMessage* const play = next(&log, NULL, "/actions/play");
  assert_string_equal(play->types, "");
  assert_true(play->frame < log.signal_frame);
  assert_true(next(&log, play, "/actions/play")->frame >= log.signal_frame);
  assert_true(count(&log, "/tempo") > 2);
  assert_string_equal(next(&log, play, "/tempo")->types, "i");
  free(log.messages);
}

static void says_how_to_start_a_server(void** state) {
  (void)state;
  setenv("JACK_DEFAULT_SERVER", strrchr(folder, '/') + 1, 1);
  jack_client_t* client = NULL;
  CpError error;
  assert_int_equal(cp_graph_join("collaparte", &client, &error), CP_ERR_IO);
  assert_non_null(strstr(error.message, "jackd -d"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(follows_another_client_to_the_end),
      cmocka_unit_test(sends_stop_on_sigterm),
      cmocka_unit_test(sends_stop_on_ctrl_c),
      cmocka_unit_test(plays_an_input_file_and_exits),
      cmocka_unit_test(names_the_piece_of_a_repertoire),
      cmocka_unit_test(plays_musescore_and_leaves_it_stopped),
      cmocka_unit_test(says_how_to_start_a_server),
  };
  return cmocka_run_group_tests(tests, make_files, remove_files);
}

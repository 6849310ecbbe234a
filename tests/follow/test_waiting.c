// When the position must not move: before the start, where the player stops, and at the end.
#include "tests/follow/trial.h"
#include "tests/support/require.h"

/// Plays a piece after five seconds that the test can fill.
static void enter_late(CpTrial* trial) {
  cp_trial_compose(trial, 12);
  cp_perform_rest(&trial->take, 4);
  cp_trial_play(trial, 0, 12);
}

static void waits_through_noise_at_db(void** state) {
  CpTrial* const trial = *state;
  trial->noise_db = trial->value;
  enter_late(trial);
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

static void waits_through_a_hum_of_hz(void** state) {
  CpTrial* const trial = *state;
  enter_late(trial);
  cp_trial_record(trial);
  for (size_t i = cp_trial_frame(trial, 1); i < trial->sound.n_frames; ++i) { // Switched on at 1 s
    const double phase = 2 * M_PI * trial->value * (double)i / trial->sound.sample_rate;
    trial->sound.samples[i] += (float)(0.01 * (sin(phase) + sin(2 * phase) + sin(3 * phase) / 2));
  }
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

/// A burst of noise that is louder than the music.
static void cough(CpTrial* trial, double seconds) {
  CpSound burst = {trial->sound.sample_rate, cp_trial_frame(trial, 0.4), NULL};
  burst.samples = cp_allocate(burst.n_frames, sizeof *burst.samples);
  cp_sound_add_noise(&burst, -12, (unsigned)(10 * seconds));
  float* const samples = trial->sound.samples + cp_trial_frame(trial, seconds);
  for (size_t i = 0; i < burst.n_frames; ++i) {
    samples[i] += burst.samples[i] * expf(-5 * (float)i / (float)burst.n_frames);
  }
  free(burst.samples);
}

static void waits_through_coughs(void** state) {
  CpTrial* const trial = *state;
  enter_late(trial);
  cp_trial_record(trial);
  cough(trial, 1);
  cough(trial, 1.4);
  cough(trial, 3.5);
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

/// Plays a violin piece that has all the open strings in it, but starts on none of them.
static void enter_after_tuning(CpTrial* trial, double tuning_s) {
  trial->tone.instrument = CP_SUSTAINED;
  const double end = cp_sketch_enter(
      &trial->sketch, 0, "F#5:1 G5:0.5 E5 D5:1 B4 A4:2 D4:1 G3 B3:0.5 C#4 D4:1 F#4 A4:2");
  cp_trial_load(trial);
  cp_perform_rest(&trial->take, tuning_s + 1.5);
  cp_trial_play(trial, 0, end);
}

static void waits_through_a_long_a(void** state) {
  CpTrial* const trial = *state;
  enter_after_tuning(trial, 6);
  cp_trial_add_note(trial, 1, 3, 69);
  cp_trial_add_note(trial, 4.3, 2.7, 69);
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

static void waits_through_open_fifths(void** state) {
  CpTrial* const trial = *state;
  static const int lower_strings[] = {62, 55, 69};
  enter_after_tuning(trial, 6);
  for (int i = 0; i < 3; ++i) {
    cp_trial_add_note(trial, 1 + 2 * i, 1.8, lower_strings[i]);
    cp_trial_add_note(trial, 1 + 2 * i, 1.8, lower_strings[i] + 7);
  }
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

// By then other octaves are tried, and the first note is an F sharp too.
static void waits_through_a_long_warm_up_and_the_first_note_s_octave(void** state) {
  CpTrial* const trial = *state;
  enter_after_tuning(trial, 14);
  for (int i = 0; i < 12; ++i) {
    cp_trial_add_note(trial, 1 + i, 0.8, i % 2 ? 58 : 63);
  }
  cp_trial_add_note(trial, 13.5, 0.8, 90);
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

static void enters_at_once_after_opening_rests(void** state) {
  CpTrial* const trial = *state;
  cp_sketch_invent(&trial->sketch, 32, 44, true, 1);
  cp_trial_load(trial);
  cp_trial_run_through(trial);
}

/// Stops for a time before quarter 12, and holds the keys that were down in the last `held_s`.
static void stop_midway(CpTrial* trial, double stop_s, double held_s) {
  cp_sketch_invent(&trial->sketch, 0, 11, true, 1);
  cp_sketch_enter(&trial->sketch, 11, "G2+D4+B4:1");
  cp_sketch_invent(&trial->sketch, 12, 24, true, 2);
  cp_trial_load(trial);
  const CpPassage before = cp_trial_play(trial, 0, 12);
  for (size_t i = 0; i < trial->take.n_notes; ++i) {
    if (trial->take.notes[i].end_s > before.end_s - held_s) {
      trial->take.notes[i].end_s = before.end_s + stop_s - 0.1;
    }
  }
  cp_perform_rest(&trial->take, stop_s);
  const CpPassage after = cp_trial_play(trial, 12, 24);
  cp_trial_hear(trial);
  cp_assert_stays(trial, before.end_s, after.start_s - 0.05, 11, 12);
  cp_assert_follows(trial, 1, 0.15);
}

static void waits_at_a_struck_fermata(void** state) {
  CpTrial* const trial = *state;
  stop_midway(trial, 3, 0.2);
}

static void waits_at_a_sustained_fermata(void** state) {
  CpTrial* const trial = *state;
  trial->tone.instrument = CP_SUSTAINED;
  stop_midway(trial, 3, 0.2);
}

static void waits_for_a_breath(void** state) {
  CpTrial* const trial = *state;
  trial->tone.instrument = CP_SUSTAINED;
  stop_midway(trial, 0.5, 0);
}

static void pauses_in_a_halt_of_seconds(void** state) {
  CpTrial* const trial = *state;
  stop_midway(trial, trial->value, 0);
  const CpPassage* const passages = trial->take.passages;
  cp_assert_state(trial, passages[0].end_s + 1.5, passages[1].start_s - 0.05, CP_PAUSED);
  cp_assert_state(trial, passages[1].start_s + 0.15, passages[1].end_s - 0.3, CP_FOLLOWING);
}

static void is_not_moved_on_by_a_held_pedal(void** state) {
  CpTrial* const trial = *state;
  stop_midway(trial, 5, 4);
}

static void waits_while_a_chord_is_tried_again(void** state) {
  CpTrial* const trial = *state;
  cp_sketch_invent(&trial->sketch, 0, 11, true, 1);
  cp_sketch_enter(&trial->sketch, 11, "G2+D4+B4:1 C3+E4+C5 B2+D4+B4");
  cp_sketch_invent(&trial->sketch, 14, 24, true, 2);
  cp_trial_load(trial);
  const CpPassage before = cp_trial_play(trial, 0, 12);
  for (int i = 0; i < 3; ++i) {
    cp_perform_rest(&trial->take, 0.3);
    cp_trial_play(trial, 11, 12);
  }
  const CpPassage after = cp_trial_play(trial, 12, 24);
  cp_trial_hear(trial);
  cp_assert_stays(trial, before.end_s, after.start_s - 0.05, 11, 12);
  cp_assert_follows(trial, 4, 0.15);
}

static void finishes_after_the_last_note(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 12);
  const CpPassage passage = cp_trial_play(trial, 0, 12);
  cp_perform_rest(&trial->take, 6);
  cp_trial_record(trial);
  cough(trial, passage.end_s + 3);
  cp_trial_hear(trial);
  cp_assert_state(trial, passage.start_s + 0.15, passage.end_s - 0.3, CP_FOLLOWING);
  cp_assert_state(trial, passage.end_s + 1, INFINITY, CP_FINISHED);
}

static void follows_a_score_of_one_note(void** state) {
  CpTrial* const trial = *state;
  cp_sketch_enter(&trial->sketch, 0, "C4:2");
  cp_trial_load(trial);
  const CpPassage passage = cp_trial_play(trial, 0, 2);
  cp_perform_rest(&trial->take, 2);
  cp_trial_hear(trial);
  cp_assert_enters(trial);
  cp_assert_state(trial, passage.end_s + 1, INFINITY, CP_FINISHED);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_TRIAL_WITH(waits_through_noise_at_db, -60),
      CP_TRIAL_WITH(waits_through_noise_at_db, -40),
      CP_TRIAL_WITH(waits_through_a_hum_of_hz, 50),
      CP_TRIAL_WITH(waits_through_a_hum_of_hz, 60),
      CP_TRIAL(waits_through_coughs),
      CP_TRIAL(waits_through_a_long_a),
      CP_TRIAL(waits_through_open_fifths),
      CP_TRIAL(waits_through_a_long_warm_up_and_the_first_note_s_octave),
      CP_TRIAL(enters_at_once_after_opening_rests),
      CP_TRIAL(waits_at_a_struck_fermata),
      CP_TRIAL(waits_at_a_sustained_fermata),
      CP_TRIAL(waits_for_a_breath),
      CP_TRIAL_WITH(pauses_in_a_halt_of_seconds, 3),
      CP_TRIAL_WITH(pauses_in_a_halt_of_seconds, 20),
      CP_TRIAL(is_not_moved_on_by_a_held_pedal),
      CP_TRIAL(waits_while_a_chord_is_tried_again),
      CP_TRIAL(finishes_after_the_last_note),
      CP_TRIAL(follows_a_score_of_one_note),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

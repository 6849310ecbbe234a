// The aligner on synthetic performances, whose true onsets are known.
#include "collaparte/aligner.h"
#include "tests/follow/trial.h"

#include <stdio.h>

enum {
  TUNE_NOTES = 65,
  TUNE_QUARTERS = 36,
};

static const double EXACT_S = 0.02;

static CpAligner* attach(CpTrial* trial) {
  CpAligner* aligner = NULL;
  trial->options.sample_rate = trial->tone.sample_rate;
  assert_int_equal(cp_follower_new(trial->score, &trial->options, &trial->follower, NULL), CP_OK);
  assert_int_equal(cp_aligner_new(trial->follower, NULL, &aligner, NULL), CP_OK);
  return aligner;
}

/// Hears the trial, and puts the aligner's estimates in place of the follower's.
static CpAligner* align_and_keep(CpTrial* trial) {
  CpAligner* const aligner = attach(trial);
  cp_trial_hear(trial);
  assert_int_equal(cp_aligner_finish(aligner, NULL), CP_OK);
  for (size_t i = 0; i < trial->n_estimates; ++i) {
    const uint64_t frame = trial->estimates[i].frame;
    assert_true(cp_aligner_next(aligner, &trial->estimates[i], NULL));
    assert_int_equal(trial->estimates[i].frame, frame);
  }
  assert_false(cp_aligner_next(aligner, &(CpEstimate){0}, NULL));
  return aligner;
}

static void align(CpTrial* trial) {
  cp_aligner_free(align_and_keep(trial));
}

/// Every onset of a passage, its first included, is dated to within a tolerance. Returns the mean
/// lateness.
static double assert_dated(const CpTrial* trial, size_t index, double tolerance_s) {
  const CpPassage* const passage = &trial->take.passages[index];
  const size_t first = cp_score_find_note(trial->score, passage->from_quarter);
  const size_t end = cp_score_find_note(trial->score, passage->to_quarter);
  assert_true(first < end);
  double sum_s = 0;
  for (const CpNote* note = trial->score->notes + first; note < trial->score->notes + end; ++note) {
    const double true_s = cp_passage_seconds(passage, note->quarter);
    const CpEstimate* const estimate = cp_trial_at(trial, true_s + tolerance_s);
    const double onset_s =
        (double)estimate->frame / trial->tone.sample_rate - estimate->onset_age_s;
    assert_int_equal(estimate->state, CP_FOLLOWING);
    CP_ASSERT_NEAR(estimate->onset_quarter, note->quarter, 0);
    CP_ASSERT_NEAR(onset_s, true_s, tolerance_s);
    sum_s += onset_s - true_s;
  }
  return sum_s / (double)(end - first);
}

static void compose_sections(CpTrial* trial, const char* form) {
  trial->pace.jitter_s = 0;
  cp_trial_compose_form(trial, form);
}

static void dates_onsets_without_bias_at_a_rate_of(void** state) {
  CpTrial* const trial = *state;
  trial->tone.sample_rate = (int)trial->value;
  trial->pace = (CpPace){.bpm = 90, .end_bpm = 140, .rubato = 0.15};
  compose_sections(trial, "AB");
  const CpPassage passage = cp_trial_play(trial, 0, 32);
  align(trial);
  CP_ASSERT_NEAR(assert_dated(trial, 0, EXACT_S), 0, 0.004);
  cp_assert_state(trial, 0, passage.start_s - EXACT_S, CP_WAITING);
  for (int quarter = 2; quarter < 30; ++quarter) {
    const CpEstimate* const estimate = cp_trial_at(trial, cp_passage_seconds(&passage, quarter));
    CP_ASSERT_NEAR(estimate->bpm / cp_passage_bpm(&passage, quarter), 1, 0.12);
    assert_true(estimate->confidence > 0.9);
  }
}

static void dates_soft_attacks_out_of_tune(void** state) {
  CpTrial* const trial = *state;
  trial->tone = (CpTone){.sample_rate = 16000, .instrument = CP_SUSTAINED, .tuning_hz = 449};
  compose_sections(trial, "AB");
  cp_trial_play(trial, 0, 32);
  align(trial);
  assert_dated(trial, 0, 0.05);
}

static void waits_through_a_pause(void** state) {
  CpTrial* const trial = *state;
  compose_sections(trial, "AB");
  const CpPassage before = cp_trial_play(trial, 0, 16);
  cp_perform_rest(&trial->take, 15);
  const CpPassage after = cp_trial_play(trial, 16, 32);
  align(trial);
  assert_dated(trial, 0, EXACT_S);
  assert_dated(trial, 1, EXACT_S);
  cp_assert_state(trial, before.end_s + 2, after.start_s - EXACT_S, CP_PAUSED);
  cp_assert_stays(trial, before.end_s + 0.2, after.start_s - EXACT_S, 15.9, 16);
}

static void dates_jumps_from_their_first_note_after_a_break_of(void** state) {
  CpTrial* const trial = *state;
  compose_sections(trial, "ABCDE");
  const double places[][2] = {{32, 48}, {0, 16}, {64, 80}, {8, 24}};
  for (size_t i = 0; i < CP_COUNT(places); ++i) {
    cp_trial_play(trial, places[i][0], places[i][1]);
    cp_perform_rest(&trial->take, trial->value);
  }
  align(trial);
  for (size_t i = 0; i < CP_COUNT(places); ++i) {
    assert_dated(trial, i, EXACT_S);
  }
}

static void tells_twins_apart_by_what_follows(void** state) {
  CpTrial* const trial = *state;
  compose_sections(trial, "XABAC");
  cp_trial_play(trial, 48, 80);
  align(trial);
  assert_dated(trial, 0, EXACT_S);
}

/// Enters a tune of 64 quavers and a long note, of which the variant changes every fourth.
static void enter_tune(CpTrial* trial, double quarter, bool is_variant) {
  char tune[1024] = "";
  for (int i = 0; i < TUNE_NOTES; ++i) {
    const int degree = (i * (i + 3) / 2 + i / 5 + (is_variant && i % 4 == 2)) % 7;
    sprintf(strchr(tune, '\0'), "%c%d:%g ", 'A' + degree, 4 + i % 2, i + 1 < TUNE_NOTES ? 0.5 : 4);
  }
  cp_sketch_enter(&trial->sketch, quarter, tune);
}

/// Plays the whole score, but some notes with the pitches of those from another on.
static void assert_straight_on(CpTrial* trial, size_t first, size_t count, size_t other) {
  trial->pace.jitter_s = 0;
  cp_trial_load(trial);
  const CpPassage passage = cp_trial_play(trial, 0, trial->score->end_quarter);
  for (size_t i = 0; i < count; ++i) {
    trial->take.notes[first + i].pitch = trial->score->notes[other + i].pitch;
  }
  align(trial);
  for (int quarter = 1; quarter < trial->score->end_quarter - 4; ++quarter) {
    CP_ASSERT_NEAR(cp_trial_at(trial, cp_passage_seconds(&passage, quarter))->quarter, quarter,
                   0.3);
  }
}

static void plays_straight_on_though_a_twin_fits_better_from_note(void** state) {
  CpTrial* const trial = *state;
  const size_t first = (size_t)trial->value;
  enter_tune(trial, 0, false);
  enter_tune(trial, TUNE_QUARTERS, true);
  assert_straight_on(trial, first, 56, (first + TUNE_NOTES) % (2 * (size_t)TUNE_NOTES));
}

static void plays_straight_on_though_the_closing_reprise_fits_better(void** state) {
  CpTrial* const trial = *state;
  enter_tune(trial, 0, false);
  cp_sketch_enter(&trial->sketch, TUNE_QUARTERS, "C3 F#3 A#3 D3 G#3 C#3 E3 A3 D#3 G3 B3 F3");
  enter_tune(trial, TUNE_QUARTERS + 12, true);
  assert_straight_on(trial, 0, TUNE_NOTES, TUNE_NOTES + 12);
}

static void follows_a_repeat_that_is_left_out(void** state) {
  CpTrial* const trial = *state;
  compose_sections(trial, "AAB");
  trial->score->shortcuts = &(CpShortcut){16, 32};
  trial->score->n_shortcuts = 1;
  cp_trial_play(trial, 0, 16);
  cp_trial_play(trial, 32, 48);
  align(trial);
  assert_dated(trial, 0, EXACT_S);
  assert_dated(trial, 1, EXACT_S);
}

static void add_doodling(CpTrial* trial, double length_s) {
  const double start_s = trial->take.seconds;
  for (int i = 0; i < (int)(length_s * 3); ++i) {
    const double late_s = 0.2 * cp_random_uniform(&trial->take.random);
    cp_trial_add_note(trial, start_s + i / 3.0 + late_s, 0.2,
                      50 + (int)(36 * cp_random_uniform(&trial->take.random)));
  }
  cp_perform_rest(&trial->take, length_s + 0.5);
}

static void passes_over_other_playing_around_the_piece(void** state) {
  CpTrial* const trial = *state;
  compose_sections(trial, "AB");
  add_doodling(trial, 10);
  const CpPassage passage = cp_trial_play(trial, 0, 32);
  add_doodling(trial, 10);
  align(trial);
  cp_assert_state(trial, 0, passage.start_s - EXACT_S, CP_WAITING);
  assert_dated(trial, 0, EXACT_S);
  cp_assert_state(trial, passage.end_s + 0.5, trial->take.seconds, CP_FINISHED);
}

static void finds_nothing_in_other_playing_of_seconds(void** state) {
  CpTrial* const trial = *state;
  compose_sections(trial, "AB");
  add_doodling(trial, trial->value);
  CpAligner* const aligner = align_and_keep(trial);
  assert_int_equal(cp_aligner_onsets(aligner), 0);
  cp_assert_state(trial, 0, trial->take.seconds, CP_WAITING);
  cp_aligner_free(aligner);
}

static void dates_each_note_of_a_rolled_chord(void** state) {
  CpTrial* const trial = *state;
  trial->options.transpose = 2;
  trial->pace = (CpPace){.bpm = 100};
  cp_sketch_enter(&trial->sketch, 0, "C3+E4+A4:1 D3+F4+B4 E3+G4+C5 F3+A4+D5 G3+B4+E5 A3+C5+F5");
  cp_trial_load(trial);
  const CpPassage passage = cp_trial_play(trial, 0, 6);
  for (size_t i = 0; i < trial->take.n_notes; ++i) {
    trial->take.notes[i].start_s += (const double[]){-0.12, 0, 0.05}[i % 3];
    trial->take.notes[i].pitch += 2;
  }
  CpAligner* const aligner = align_and_keep(trial);
  assert_dated(trial, 0, EXACT_S);
  for (size_t i = 0; i < trial->take.n_notes; ++i) {
    const CpNote* const note = &trial->score->notes[i];
    const double chord_s = cp_passage_seconds(&passage, note->quarter);
    CP_ASSERT_NEAR(cp_aligner_note_seconds(aligner, 0, note, chord_s), trial->take.notes[i].start_s,
                   EXACT_S);
  }
  assert_true(
      isnan(cp_aligner_note_seconds(aligner, 0, &(CpNote){.quarter = 1, .pitch = 90}, 1.6)));
  cp_aligner_free(aligner);
}

static void gives_probabilities_that_agree_with_its_positions(void** state) {
  CpTrial* const trial = *state;
  compose_sections(trial, "A");
  cp_trial_play(trial, 0, 16);
  CpAligner* const aligner = attach(trial);
  cp_trial_hear(trial);
  assert_int_equal(cp_aligner_finish(aligner, NULL), CP_OK);
  assert_int_equal(cp_aligner_finish(aligner, NULL), CP_ERR_ARGUMENT);
  float chances[64];
  const size_t n_events = cp_follower_events(trial->follower);
  assert_in_range(n_events, 16, CP_COUNT(chances));
  size_t n_sure = 0;
  for (CpEstimate estimate; cp_aligner_next(aligner, &estimate, chances);) {
    double sum = 0;
    for (size_t i = 0; i < n_events; ++i) {
      assert_true(chances[i] >= 0);
      sum += chances[i];
    }
    assert_true(sum < 1.001);
    if (estimate.state == CP_FOLLOWING && estimate.onset_age_s > 0.05) {
      n_sure += chances[cp_follower_event_at(trial->follower, 0, estimate.quarter)] > 0.9;
    }
  }
  assert_true(n_sure > 600);
  cp_aligner_free(aligner);
}

// Long enough for the back-pointers to forget their dead ends many times.
static void keeps_the_way_back_through_a_long_piece(void** state) {
  CpTrial* const trial = *state;
  trial->pace.jitter_s = 0;
  cp_trial_compose(trial, 480);
  cp_trial_play(trial, 0, 480);
  align(trial);
  assert_dated(trial, 0, 0.05);
}

static void refuses_another_method_and_takes_no_audio(void** state) {
  CpTrial* const trial = *state;
  compose_sections(trial, "A");
  CpAligner* aligner = attach(trial);
  assert_int_equal(cp_aligner_finish(aligner, NULL), CP_OK);
  assert_false(cp_aligner_next(aligner, &(CpEstimate){0}, NULL));
  cp_aligner_free(aligner);

  cp_follower_free(trial->follower);
  trial->options.method = CP_METHOD_REMAS;
  assert_int_equal(cp_follower_new(trial->score, &trial->options, &trial->follower, NULL), CP_OK);
  assert_int_equal(cp_aligner_new(trial->follower, NULL, &aligner, NULL), CP_ERR_ARGUMENT);
  assert_null(aligner);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_TRIAL_WITH(dates_onsets_without_bias_at_a_rate_of, 16000),
      CP_TRIAL_WITH(dates_onsets_without_bias_at_a_rate_of, 22050),
      CP_TRIAL(dates_soft_attacks_out_of_tune),
      CP_TRIAL(waits_through_a_pause),
      CP_TRIAL_WITH(dates_jumps_from_their_first_note_after_a_break_of, 0),
      CP_TRIAL_WITH(dates_jumps_from_their_first_note_after_a_break_of, 2),
      CP_TRIAL(tells_twins_apart_by_what_follows),
      CP_TRIAL_WITH(plays_straight_on_though_a_twin_fits_better_from_note, 0),
      CP_TRIAL_WITH(plays_straight_on_though_a_twin_fits_better_from_note, 8),
      CP_TRIAL_WITH(plays_straight_on_though_a_twin_fits_better_from_note, 73),
      CP_TRIAL(plays_straight_on_though_the_closing_reprise_fits_better),
      CP_TRIAL(follows_a_repeat_that_is_left_out),
      CP_TRIAL(passes_over_other_playing_around_the_piece),
      CP_TRIAL_WITH(finds_nothing_in_other_playing_of_seconds, 0),
      CP_TRIAL_WITH(finds_nothing_in_other_playing_of_seconds, 20),
      CP_TRIAL(dates_each_note_of_a_rolled_chord),
      CP_TRIAL(gives_probabilities_that_agree_with_its_positions),
      CP_TRIAL(keeps_the_way_back_through_a_long_piece),
      CP_TRIAL(refuses_another_method_and_takes_no_audio),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

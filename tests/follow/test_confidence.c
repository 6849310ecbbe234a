// The follower's confidence means what it says.
#include "tests/conduct/room.h"
#include "tests/follow/trial.h"

static const double CONFIDENT = 0.9;

typedef struct {
  double confident; ///< The share of hops
  double right;     ///< The share that are also within 300 ms
} Shares;

static Shares count_hops(const CpTrial* trial, double from_s, double to_s) {
  const CpEstimate* const first = cp_trial_at(trial, from_s);
  const CpEstimate* const end = cp_trial_at(trial, to_s);
  const double each = 1 / (double)(end - first);
  Shares shares = {0};
  for (const CpEstimate* estimate = first; estimate < end; ++estimate) {
    if (estimate->confidence >= CONFIDENT) {
      shares.confident += each;
      shares.right += cp_trial_is_near(trial, estimate, 0.3) ? each : 0;
    }
  }
  return shares;
}

static void is_high_in_a_clean_performance(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 24);
  cp_trial_run_through(trial);
  CP_ASSERT_NEAR(count_hops(trial, 2, trial->take.passages[0].end_s).right, 1, 0.1);
}

/// The value is a General MIDI program with soft attacks.
static void does_not_search_in_a_hall_for_program(void** state) {
  CpTrial* const trial = *state;
  cp_sketch_invent(&trial->sketch, 0, 32, false, 2);
  cp_trial_compose(trial, 32);
  const CpPassage passage = cp_trial_play(trial, 0, 32);
  trial->sound = cp_room_render(&trial->take, (int)trial->value, (CpRoom){.is_hall = true});
  cp_trial_hear(trial);
  cp_assert_state(trial, passage.start_s + 1, passage.end_s - 1, CP_FOLLOWING);
}

static void is_calibrated_in_a_rehearsal_with_seed(void** state) {
  CpTrial* const trial = *state;
  CpRandom random = cp_random((unsigned)trial->value);
  trial->noise_db = -40;
  trial->pace.rubato = 0.25;
  cp_trial_compose(trial, 128);
  for (int i = 0; i < 5; ++i) {
    const double from_quarter = 4 * cp_random_below(&random, 28);
    trial->pace.bpm = 90 + cp_random_below(&random, 60);
    cp_trial_play(trial, from_quarter, from_quarter + 12);
  }
  for (size_t i = 0; i < trial->take.n_notes; ++i) {
    trial->take.notes[i].pitch += cp_random_below(&random, 10) == 0;
  }
  cp_trial_hear(trial);
  const Shares shares = count_hops(trial, 1, trial->take.passages[4].end_s);
  CP_ASSERT_NEAR(shares.confident, 1, 0.5);
  CP_ASSERT_NEAR(shares.right / shares.confident, 1, 1 - CONFIDENT);
}

/// Adds another made-up piece at 120, in the same key and style.
static void play_other_music(CpTrial* trial, double n_quarters, int transpose) {
  CpSketch other = {0};
  cp_sketch_invent(&other, 0, n_quarters, true, 2);
  for (size_t i = 0; i < other.n_notes; ++i) {
    const CpNote note = other.notes[i];
    cp_trial_add_note(trial, trial->take.seconds + note.quarter / 2, 0.45 * note.duration_quarters,
                      note.pitch + transpose);
  }
  cp_sketch_clear(&other);
  cp_perform_rest(&trial->take, n_quarters / 2);
}

static void falls_on_other_music_transposed_by(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 32);
  const CpPassage before = cp_trial_play(trial, 0, 12);
  play_other_music(trial, 20, (int)trial->value);
  const CpPassage after = cp_trial_play(trial, 12, 28);
  cp_trial_hear(trial);
  CP_ASSERT_NEAR(count_hops(trial, before.end_s + 2, after.start_s).confident, 0, 0.1);
  assert_int_equal(cp_trial_at(trial, after.start_s - 0.1)->state, CP_SEARCHING);
  cp_assert_follows(trial, 1, 2);
  CP_ASSERT_NEAR(count_hops(trial, after.start_s + 3, after.end_s).right, 1, 0.1);
}

// Some place in so long a score fits any few notes of the same style.
static void stays_low_on_other_music_in_a_long_score(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 2000);
  play_other_music(trial, 64, 0);
  cp_trial_hear(trial);
  CP_ASSERT_NEAR(count_hops(trial, 1, 33).confident, 0, 0.03);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_TRIAL(is_high_in_a_clean_performance),
      CP_TRIAL_WITH(does_not_search_in_a_hall_for_program, 48),
      CP_TRIAL_WITH(does_not_search_in_a_hall_for_program, 49),
      CP_TRIAL_WITH(is_calibrated_in_a_rehearsal_with_seed, 1),
      CP_TRIAL_WITH(is_calibrated_in_a_rehearsal_with_seed, 2),
      CP_TRIAL_WITH(is_calibrated_in_a_rehearsal_with_seed, 3),
      CP_TRIAL_WITH(falls_on_other_music_transposed_by, 0),
      CP_TRIAL_WITH(falls_on_other_music_transposed_by, 1),
      CP_TRIAL(stays_low_on_other_music_in_a_long_score),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

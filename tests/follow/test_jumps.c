// A rehearsal: the player starts anywhere, goes back and skips, in a score that may repeat itself.
#include "follow/lattice/insight.h"
#include "tests/follow/trial.h"

static const double FIND_S = 2; // A bar, or about five notes

/// Plays up to one place and on from another, after a break of the trial's value in seconds.
static void jump(CpTrial* trial, double from_quarter, double to_quarter) {
  cp_trial_play(trial, 0, from_quarter);
  cp_perform_rest(&trial->take, trial->value);
  cp_trial_play(trial, to_quarter, to_quarter + 16);
  cp_trial_hear(trial);
  cp_assert_enters(trial);
  cp_assert_follows(trial, 1, FIND_S);
}

static void finds_a_start_at_quarter(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose_form(trial, "ABCDEF");
  cp_trial_play(trial, trial->value, trial->value + 16);
  cp_trial_hear(trial);
  cp_assert_follows(trial, 0, FIND_S);
}

static void goes_back_after_a_break_of(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose_form(trial, "ABCD");
  jump(trial, 24, 8);
}

static void skips_after_a_break_of(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose_form(trial, "ABCD");
  jump(trial, 12, 40);
}

static void leaves_out_a_repeat_after_a_break_of(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose_form(trial, "AABB");
  jump(trial, 16, 32);
}

static void starts_again_from_the_end_after_a_break_of(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose_form(trial, "AB");
  jump(trial, 32, 0);
}

static void stays_in_each_twin_in_turn(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose_form(trial, "AABA");
  cp_trial_run_through(trial);
  cp_assert_follows(trial, 0, 24);
}

static void stays_in_a_twin_across_a_halt(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose_form(trial, "AABA");
  cp_trial_play(trial, 0, 24);
  cp_perform_rest(&trial->take, 5);
  const CpPassage rest = cp_trial_play(trial, 24, 36);
  cp_trial_hear(trial);
  cp_assert_stays(trial, rest.start_s - 5, rest.end_s, 22, 36);
  cp_assert_follows(trial, 1, 0.15);
}

static void goes_back_to_the_nearer_twin_after_a_break_of(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose_form(trial, "ABCADEFA");
  trial->options.from_quarter = 48;
  cp_trial_play(trial, 48, 68);
  cp_perform_rest(&trial->take, trial->value);
  cp_trial_play(trial, 52, 64);
  cp_trial_hear(trial);
  cp_assert_follows(trial, 1, FIND_S);
}

static void changes_twin_once_the_music_tells_them_apart(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose_form(trial, "ABAC");
  cp_trial_play(trial, 32, 64);
  cp_trial_hear(trial);
  cp_assert_stays(trial, 1.5, 8, 0, 16); // Until then, the top is the likelier place
  cp_assert_follows(trial, 0, 8 + FIND_S);
}

static void skips_late_in_a_long_run(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose_form(trial, "ABCDEFGHIJKLMNOP");
  jump(trial, 192, 40);
}

static void takes_a_few_stray_notes_in_a_long_run_for_a_slip(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose_form(trial, "ABCDEFGHIJKLMN");
  const CpPassage run = cp_trial_play(trial, 0, 192);
  cp_trial_play(trial, 16, 18);
  const CpPassage rest = cp_trial_play(trial, 194, 208);
  cp_trial_hear(trial);
  cp_assert_stays(trial, run.end_s, rest.end_s, 180, 212);
  cp_assert_follows(trial, 2, FIND_S);
}

static void count_rows(void* trial, const CpPitchEvidence* pitches, const CpCpuLattice* lattice,
                       const CpBelief* belief) {
  (void)pitches;
  (void)belief;
  ((CpTrial*)trial)->value += lattice->n_alive;
}

static void keeps_to_part_of_a_huge_score_that_fits_everywhere(void** state) {
  enum {
    N_NOTES = 80000,
    END = N_NOTES / 2,
  };
  CpTrial* const trial = *state;
  for (int i = 0; i < N_NOTES; ++i) {
    cp_sketch_note(&trial->sketch, i / 2.0, 0.5, 48 + i * 4 % 7);
  }
  cp_sketch_invent(&trial->sketch, END, END + 64, true, 1);
  cp_trial_load(trial);
  const CpPassage anywhere = cp_trial_play(trial, 1.5, 8);
  cp_trial_play(trial, END + 4, END + 16);
  cp_trial_hear_until(trial, anywhere.end_s - 2);
  assert_int_equal(cp_insight_watch(trial->follower, (CpWatcher){count_rows, trial}, NULL), CP_OK);
  cp_trial_hear_until(trial, anywhere.end_s);
  assert_in_range((unsigned)(trial->value / (2 * CP_HOPS_PER_S)), 1, N_NOTES / 3);
  cp_trial_hear(trial);
  cp_assert_follows(trial, 1, FIND_S);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_TRIAL_WITH(finds_a_start_at_quarter, 20),
      CP_TRIAL_WITH(finds_a_start_at_quarter, 48),
      CP_TRIAL_WITH(finds_a_start_at_quarter, 76),
      CP_TRIAL_WITH(goes_back_after_a_break_of, 0),
      CP_TRIAL_WITH(goes_back_after_a_break_of, 2),
      CP_TRIAL_WITH(skips_after_a_break_of, 0),
      CP_TRIAL_WITH(skips_after_a_break_of, 2),
      CP_TRIAL_WITH(leaves_out_a_repeat_after_a_break_of, 0),
      CP_TRIAL_WITH(leaves_out_a_repeat_after_a_break_of, 2),
      CP_TRIAL_WITH(starts_again_from_the_end_after_a_break_of, 0),
      CP_TRIAL_WITH(starts_again_from_the_end_after_a_break_of, 4),
      CP_TRIAL(skips_late_in_a_long_run),
      CP_TRIAL(takes_a_few_stray_notes_in_a_long_run_for_a_slip),
      CP_TRIAL(stays_in_each_twin_in_turn),
      CP_TRIAL(stays_in_a_twin_across_a_halt),
      CP_TRIAL_WITH(goes_back_to_the_nearer_twin_after_a_break_of, 2),
      CP_TRIAL(changes_twin_once_the_music_tells_them_apart),
      CP_TRIAL(keeps_to_part_of_a_huge_score_that_fits_everywhere),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

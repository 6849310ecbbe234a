// The follower's input: sample rates, samples that are not sound, lost audio, and causality.
#include "tests/follow/trial.h"

#include <float.h>

static void follows_at_a_sample_rate_of(void** state) {
  CpTrial* const trial = *state;
  trial->tone.sample_rate = (int)trial->value;
  cp_trial_compose(trial, 12);
  cp_trial_run_through(trial);
  for (size_t hop = 0; hop < trial->n_estimates; ++hop) { // Hops never drift from the frames
    CP_ASSERT_NEAR(trial->estimates[hop].frame, (double)(hop + 1) * trial->value / CP_HOPS_PER_S,
                   1);
  }
}

static void fill(CpTrial* trial, double from_s, double to_s, float sample) {
  for (size_t i = cp_trial_frame(trial, from_s); i < cp_trial_frame(trial, to_s); ++i) {
    trial->sound.samples[i] = i % 3 ? sample : -sample;
  }
}

static void recovers_from_half_a_second_of(void** state) {
  CpTrial* const trial = *state;
  trial->tone.sample_rate = 44100;
  cp_trial_compose(trial, 24);
  cp_trial_play(trial, 0, 24);
  cp_trial_record(trial);
  fill(trial, 4, 4.5, (float)trial->value);
  cp_trial_hear(trial);
  cp_assert_follows(trial, 0, 5);
}

static void is_not_started_by(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 12);
  cp_perform_rest(&trial->take, 2);
  cp_trial_play(trial, 0, 12);
  cp_trial_record(trial);
  fill(trial, 0, 2, (float)trial->value);
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

static void reports_the_level(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 4);
  cp_trial_record(trial);
  fill(trial, 0, 1, 0.1F);
  cp_trial_hear(trial);
  CP_ASSERT_NEAR(cp_trial_at(trial, 0.5)->level_db, -20, 0.1);
}

static void keeps_up_across_lost_seconds(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 24);
  const CpPassage passage = cp_trial_play(trial, 0, 24);
  cp_trial_hear_until(trial, 5);
  const size_t n_lost = cp_trial_frame(trial, trial->value);
  cp_follower_skip(trial->follower, n_lost);
  trial->frame += n_lost;
  cp_trial_hear(trial);
  assert_true(cp_trial_is_near(trial, cp_trial_at(trial, 5.005 + trial->value), 0.3));
  cp_assert_follows(trial, 0, 5 + trial->value - passage.start_s);
}

static void is_not_started_by_lost_audio(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 12);
  cp_perform_rest(&trial->take, 3);
  cp_trial_play(trial, 0, 12);
  cp_trial_hear_until(trial, 0.5);
  cp_follower_skip(trial->follower, cp_trial_frame(trial, 3));
  trial->frame += cp_trial_frame(trial, 3);
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

static bool is_same(const CpEstimate* a, const CpEstimate* b) {
  return a->state == b->state && a->quarter == b->quarter && a->bpm == b->bpm &&
         a->confidence == b->confidence && a->onset_age_s == b->onset_age_s;
}

static void does_not_depend_on_later_audio(void** state) {
  CpTrial* const trial = *state;
  trial->tone.sample_rate = 44100;
  cp_trial_compose(trial, 12);
  cp_trial_run_through(trial);
  CpEstimate* const before = cp_trial_rewind(trial);
  fill(trial, 4, INFINITY, 0.5F);
  cp_trial_hear(trial);
  size_t n_same = 0;
  while (n_same < trial->n_estimates && is_same(&before[n_same], &trial->estimates[n_same])) {
    ++n_same;
  }
  free(before);
  assert_in_range(n_same, 4 * CP_HOPS_PER_S, 5 * CP_HOPS_PER_S);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_TRIAL_WITH(follows_at_a_sample_rate_of, 8000),
      CP_TRIAL_WITH(follows_at_a_sample_rate_of, 11025),
      CP_TRIAL_WITH(follows_at_a_sample_rate_of, 22050),
      CP_TRIAL_WITH(follows_at_a_sample_rate_of, 44100),
      CP_TRIAL_WITH(follows_at_a_sample_rate_of, 96000),
      CP_TRIAL_WITH(follows_at_a_sample_rate_of, 192000),
      CP_TRIAL_WITH(recovers_from_half_a_second_of, NAN),
      CP_TRIAL_WITH(recovers_from_half_a_second_of, INFINITY),
      CP_TRIAL_WITH(recovers_from_half_a_second_of, FLT_MAX),
      CP_TRIAL_WITH(recovers_from_half_a_second_of, 1e6),
      CP_TRIAL_WITH(recovers_from_half_a_second_of, FLT_TRUE_MIN),
      CP_TRIAL_WITH(recovers_from_half_a_second_of, 0),
      CP_TRIAL_WITH(is_not_started_by, NAN),
      CP_TRIAL_WITH(is_not_started_by, INFINITY),
      CP_TRIAL_WITH(is_not_started_by, 0),
      CP_TRIAL(reports_the_level),
      CP_TRIAL_WITH(keeps_up_across_lost_seconds, 0.003),
      CP_TRIAL_WITH(keeps_up_across_lost_seconds, 0.25),
      CP_TRIAL_WITH(keeps_up_across_lost_seconds, 2),
      CP_TRIAL(is_not_started_by_lost_audio),
      CP_TRIAL(does_not_depend_on_later_audio),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

// What the caller tells the follower: its options, and where to expect the player.
#include "tests/follow/trial.h"

#include <limits.h>

static void refuses_options_out_of_range(void** state) {
  CpTrial* const trial = *state;
  static const struct {
    CpFollowerOptions options;
    CpStatus status;
    const char* cause;
  } cases[] = {
      {{.sample_rate = 0}, CP_ERR_LIMIT, "rate"},
      {{.sample_rate = CP_MIN_SAMPLE_RATE - 1}, CP_ERR_LIMIT, "rate"},
      {{.sample_rate = CP_MAX_SAMPLE_RATE + 1}, CP_ERR_LIMIT, "rate"},
      {{.sample_rate = 48000, .tuning_hz = -440}, CP_ERR_ARGUMENT, "tuning"},
      {{.sample_rate = 48000, .tuning_hz = NAN}, CP_ERR_ARGUMENT, "tuning"},
      {{.sample_rate = 48000, .transpose = INT_MIN}, CP_ERR_ARGUMENT, "transpos"},
      {{.sample_rate = 48000, .transpose = 128}, CP_ERR_ARGUMENT, "transpos"},
      {{.sample_rate = 48000, .bpm = -1}, CP_ERR_ARGUMENT, "tempo"},
      {{.sample_rate = 48000, .bpm = INFINITY}, CP_ERR_ARGUMENT, "tempo"},
      {{.sample_rate = 48000, .from_quarter = NAN}, CP_ERR_ARGUMENT, "quarter"},
  };
  cp_trial_compose(trial, 4);
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    const CpFollowerOptions* const options = &cases[i].options;
    CpError error;
    assert_int_equal(cp_follower_new(trial->score, options, &trial->follower, &error),
                     cases[i].status);
    CP_ASSERT_CONTAINS(error.message, cases[i].cause);
    assert_int_equal(cp_follower_new(trial->score, options, &trial->follower, NULL),
                     cases[i].status);
    assert_null(trial->follower);
  }
}

static void refuses_a_gpu_that_is_not_there(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 4);
  const CpFollowerOptions options = {.sample_rate = 48000,
                                     .device = {CP_DEVICE_GPU, cp_gpu_count(NULL)}};
  assert_int_not_equal(cp_follower_new(trial->score, &options, &trial->follower, NULL), CP_OK);
  assert_null(trial->follower);
}

static void follows_with_an_a_of(void** state) {
  CpTrial* const trial = *state;
  trial->options.tuning_hz = trial->tone.tuning_hz = trial->value;
  cp_trial_compose(trial, 16);
  cp_trial_run_through(trial);
}

static void follows_transposed_by(void** state) {
  CpTrial* const trial = *state;
  trial->options.transpose = (int)trial->value;
  trial->tone.tuning_hz = 440 * exp2(trial->value / 12);
  cp_trial_compose(trial, 16);
  cp_trial_run_through(trial);
}

static void opens_at_a_hinted_tempo_of(void** state) {
  CpTrial* const trial = *state;
  trial->options.bpm = trial->pace.bpm = trial->value;
  cp_trial_compose(trial, 12);
  cp_trial_run_through(trial);
  CP_ASSERT_NEAR(cp_trial_at(trial, 1.1)->bpm, trial->value, 0.1 * trial->value);
}

static void starts_from_the_given_place(void** state) {
  CpTrial* const trial = *state;
  trial->options.from_quarter = 16;
  cp_trial_compose_form(trial, "AA");
  cp_trial_play(trial, 16, 32);
  cp_trial_hear(trial);
  cp_assert_enters(trial);
}

static void waits_where_it_is_located(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose_form(trial, "AA");
  const CpPassage first = cp_trial_play(trial, 0, 12);
  cp_perform_rest(&trial->take, 2);
  trial->pace.bpm = 70;
  const CpPassage second = cp_trial_play(trial, trial->value, trial->value + 12);
  cp_trial_hear_until(trial, first.end_s + 1);
  cp_follower_locate(trial->follower, trial->value, 70);
  cp_trial_hear(trial);
  cp_assert_state(trial, first.end_s + 1.02, second.start_s - 0.05, CP_WAITING);
  CP_ASSERT_NEAR(cp_trial_at(trial, second.start_s + 0.15)->bpm, 70, 7);
  cp_assert_follows(trial, 1, 0.15);
}

static void keeps_the_tempo_when_located_without_one(void** state) {
  CpTrial* const trial = *state;
  trial->pace = (CpPace){.bpm = 80};
  cp_trial_compose(trial, 24);
  const CpPassage passage = cp_trial_play(trial, 0, 16);
  cp_trial_hear_until(trial, passage.end_s);
  cp_follower_locate(trial->follower, 0, 0);
  cp_trial_hear(trial);
  CP_ASSERT_NEAR(cp_trial_at(trial, INFINITY)->bpm, 80, 8);
}

static void finds_the_player_after_being_located_at(void** state) {
  CpTrial* const trial = *state;
  cp_trial_compose(trial, 16);
  cp_trial_play(trial, 0, 16);
  cp_trial_hear_until(trial, 0.5);
  cp_follower_locate(trial->follower, trial->value, trial->value);
  cp_trial_hear(trial);
  cp_assert_follows(trial, 0, 3);
}

/// The first of the twins is where a follower that had lost the player would look.
static void takes_up_an_estimate_by_method(void** state) {
  CpTrial* const trial = *state;
  trial->options = (CpFollowerOptions){
      .from_quarter = 16, .method = (CpMethod)trial->value, .beta = CP_DEFAULT_BETA};
  trial->pace = (CpPace){.bpm = 80};
  cp_trial_compose_form(trial, "AA");
  const CpPassage passage = cp_trial_play(trial, 16, 32);
  const double handed_s = cp_passage_seconds(&passage, 24.2);
  cp_trial_hear_until(trial, handed_s);
  const CpEstimate last = *cp_trial_at(trial, INFINITY);
  free(cp_trial_rewind(trial));
  cp_trial_hear_until(trial, 0);
  cp_follower_skip(trial->follower, trial->frame = last.frame);
  cp_follower_take_up(trial->follower, &last);
  cp_trial_hear(trial);
  cp_assert_state(trial, handed_s, passage.end_s - 1, CP_FOLLOWING);
  CP_ASSERT_NEAR(trial->estimates[0].quarter, last.quarter, 0.1);
  CP_ASSERT_NEAR(trial->estimates[0].bpm, last.bpm, 4);
  assert_true(cp_trial_is_near(trial, cp_trial_at(trial, handed_s + 3), 0.3));
}

/// The gap comes in C. Only its length tells which A is played after it.
static void finds_who_in_a_gap_of_16_seconds_moved_by(void** state) {
  CpTrial* const trial = *state;
  trial->options.from_quarter = 56;
  cp_trial_compose_form(trial, "ABABCDAB");
  const CpPassage before = cp_trial_play(trial, 56, 68);
  cp_trial_play(trial, 68 + trial->value, 84 + trial->value);
  cp_trial_hear_until(trial, before.end_s);
  cp_follower_miss(trial->follower, 16);
  cp_trial_hear(trial);
  cp_assert_follows(trial, 1, trial->value == 0 ? 0 : 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_TRIAL(refuses_options_out_of_range),
      CP_TRIAL(refuses_a_gpu_that_is_not_there),
      CP_TRIAL_WITH(follows_with_an_a_of, 415),
      CP_TRIAL_WITH(follows_with_an_a_of, 430),
      CP_TRIAL_WITH(follows_with_an_a_of, 466),
      CP_TRIAL_WITH(follows_transposed_by, -12),
      CP_TRIAL_WITH(follows_transposed_by, -3),
      CP_TRIAL_WITH(follows_transposed_by, 5),
      CP_TRIAL_WITH(opens_at_a_hinted_tempo_of, 45),
      CP_TRIAL_WITH(opens_at_a_hinted_tempo_of, 220),
      CP_TRIAL(starts_from_the_given_place),
      CP_TRIAL_WITH(waits_where_it_is_located, 0),
      CP_TRIAL_WITH(waits_where_it_is_located, 16),
      CP_TRIAL_WITH(takes_up_an_estimate_by_method, CP_METHOD_LATTICE),
      CP_TRIAL_WITH(takes_up_an_estimate_by_method, CP_METHOD_REMAS),
      CP_TRIAL_WITH(finds_who_in_a_gap_of_16_seconds_moved_by, 0),
      CP_TRIAL_WITH(finds_who_in_a_gap_of_16_seconds_moved_by, 32),
      CP_TRIAL_WITH(finds_who_in_a_gap_of_16_seconds_moved_by, -12),
      CP_TRIAL(keeps_the_tempo_when_located_without_one),
      CP_TRIAL_WITH(finds_the_player_after_being_located_at, -8),
      CP_TRIAL_WITH(finds_the_player_after_being_located_at, 1e9),
      CP_TRIAL_WITH(finds_the_player_after_being_located_at, NAN),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

// The remas method on parameter files. With an argument it runs on the GPU, or is skipped.
#include "collaparte/follower.h"
#include "tests/follow/remas/reference.h"
#include "tests/scratch.h"
#include "tests/support/gpu.h"

enum {
  STATES = 80,
  HOPS = 600,
  LAG_HOPS = 5, // Half a window
};

static const double FRAME_QUARTERS = 2.0 * CASE_HOP / CASE_RATE;
static const double NEAR_TIE = 1e-5; // Between totals

static CpDevice device = {CP_DEVICE_CPU, 0};
static int n_bases = CASE_BASES;
static CpEstimate estimates[HOPS];

typedef struct {
  CpCase* data;
  CpScore* score;
  CpFollower* follower;
  CpSound sound;
  double speed;
  int64_t from_frame;
} Trial;

static CpFollower* new_follower(const CpScore* score, int rate, double beta) {
  const CpFollowerOptions options = {rate, device, .method = CP_METHOD_REMAS, .beta = beta};
  CpFollower* follower = NULL;
  CpError error;
  if (cp_follower_new(score, &options, &follower, &error) != CP_OK) {
    CP_FAIL_TEST("%s", error.message);
  }
  assert_int_equal(cp_follower_device(follower).kind, device.kind);
  return follower;
}

static Trial begin(int n_states, int from_state, double speed, int rate, double beta) {
  Trial trial = {.data = cp_case_new(n_states), .speed = speed};
  trial.from_frame = trial.data->starts[from_state];
  trial.data->n_bases = n_bases;
  trial.score = cp_case_load(trial.data, beta == 1);
  trial.follower = new_follower(trial.score, rate, beta);
  trial.sound = cp_case_play(trial.data, trial.from_frame, speed, HOPS, rate);
  return trial;
}

static void finish(Trial* trial) {
  cp_follower_free(trial->follower);
  cp_score_free(trial->score);
  free(trial->sound.samples);
  free(trial->data);
}

static void hear(Trial* trial, int first_hop, int end_hop) {
  size_t at = (size_t)first_hop * CASE_HOP * (size_t)trial->sound.sample_rate / CASE_RATE;
  for (int hop = first_hop; hop < end_hop; ++hop) {
    const float* const samples = trial->sound.samples + at;
    at += cp_follower_hop_frames(trial->follower);
    assert_int_equal(cp_follower_hear(trial->follower, samples, &estimates[hop], NULL), CP_OK);
  }
}

/// The path knows the state, and little of the place within it.
static void assert_on_track(const Trial* trial, int first_hop, int end_hop) {
  for (int hop = first_hop; hop < end_hop; ++hop) {
    const double played = (hop + 1 - CASE_LEAD_HOPS - LAG_HOPS) * trial->speed;
    CP_ASSERT_NEAR(estimates[hop].score_frame - trial->from_frame, played, 25);
    assert_int_equal(estimates[hop].state, CP_FOLLOWING);
  }
}

/// Rounding decides a near tie, and may then keep the paths a frame apart for a whole state. So a
/// frame need only be as good as the reference's, though nearly always it is the same.
static void assert_matches_the_reference(const double* betas, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    Trial trial = begin(STATES, 1, 1.1, CASE_RATE, betas[i]);
    CpReferenceEnd expected[HOPS];
    cp_reference_follow(trial.data, trial.sound.samples, HOPS, betas[i], expected);
    hear(&trial, 0, HOPS);
    int differing = 0;
    for (int hop = 0; hop < HOPS; ++hop) {
      assert_int_equal(estimates[hop].state == CP_WAITING, expected[hop].frame < 0);
      if (expected[hop].frame >= 0) {
        const int64_t ahead = estimates[hop].score_frame - expected[hop].frame;
        CP_ASSERT_NEAR(ahead, 0, CP_REFERENCE_REACH);
        assert_true(expected[hop].excess[CP_REFERENCE_REACH + ahead] < NEAR_TIE);
        differing += ahead != 0;
        CP_ASSERT_NEAR(estimates[hop].quarter, (double)estimates[hop].score_frame * FRAME_QUARTERS,
                       1e-9);
      }
    }
    assert_in_range(differing, 0, HOPS / 10);
    assert_on_track(&trial, 50, HOPS);
    finish(&trial);
  }
}

static void matches_the_reference_for_any_beta(void** state) {
  (void)state;
  assert_matches_the_reference((const double[]){0, 1, 1.5, 0.5, 2, -0.5}, 6);
}

// The CPU then compares most of them roughly.
static void matches_the_reference_with_many_bases(void** state) {
  (void)state;
  n_bases = CASE_MAX_BASES;
  assert_matches_the_reference((const double[]){1.5}, 1);
  n_bases = CASE_BASES;
}

static void hears_many_hops_as_it_hears_one(void** state) {
  (void)state;
  Trial trial = begin(STATES, 1, 0.9, 48000, CP_DEFAULT_BETA);
  hear(&trial, 0, HOPS);
  static CpEstimate many[HOPS];
  CpFollower* const other = new_follower(trial.score, 48000, CP_DEFAULT_BETA);
  assert_int_equal(cp_follower_hear_many(other, trial.sound.samples, HOPS, many, NULL), CP_OK);
  for (int hop = 0; hop < HOPS; ++hop) {
    assert_int_equal(many[hop].frame, estimates[hop].frame);
    assert_int_equal(many[hop].state, estimates[hop].state);
    assert_int_equal(many[hop].score_frame, estimates[hop].score_frame);
    CP_ASSERT_NEAR(many[hop].confidence, estimates[hop].confidence, 1e-6);
  }
  cp_follower_free(other);
  finish(&trial);
}

static void finds_the_tempo_at_any_rate(void** state) {
  (void)state;
  const struct {
    int rate;
    double speed;
  } takes[] = {{16000, 0.7}, {48000, 1}, {96000, 1.4}};
  for (size_t i = 0; i < CP_COUNT(takes); ++i) {
    Trial trial = begin(STATES, 1, takes[i].speed, takes[i].rate, CP_DEFAULT_BETA);
    hear(&trial, 0, HOPS);
    assert_on_track(&trial, 50, HOPS);
    CP_ASSERT_NEAR(estimates[HOPS - 1].bpm, 120 * takes[i].speed, 3);
    CP_ASSERT_NEAR(estimates[HOPS - 1].confidence, 1, 0.05);
    finish(&trial);
  }
}

// This score has more cells than a GPU has threads.
static void starts_again_where_it_is_told(void** state) {
  (void)state;
  Trial trial = begin(CASE_MAX_STATES, CASE_MAX_STATES - STATES, 1, CASE_RATE, CP_DEFAULT_BETA);
  for (int attempt = 0; attempt < 2; ++attempt) {
    cp_follower_locate(trial.follower, (double)(trial.from_frame - 2) * FRAME_QUARTERS, 100);
    hear(&trial, 0, 200);
    assert_int_equal(estimates[CASE_LEAD_HOPS - 1].state, CP_WAITING);
    CP_ASSERT_NEAR(estimates[CASE_LEAD_HOPS].bpm, 100, 1e-6);
    assert_on_track(&trial, 50, 200);
  }
  finish(&trial);
}

static void finds_the_player_after_lost_audio(void** state) {
  (void)state;
  Trial trial = begin(STATES, 1, 1.1, CASE_RATE, CP_DEFAULT_BETA);
  hear(&trial, 0, 200);
  cp_follower_skip(trial.follower, 150 * CASE_HOP);
  hear(&trial, 350, HOPS);
  assert_int_equal(estimates[HOPS - 1].frame, HOPS * CASE_HOP);
  assert_on_track(&trial, 380, HOPS);
  finish(&trial);
}

static void survives_digital_silence_and_bad_samples(void** state) {
  (void)state;
  const double betas[] = {0, 1, 1.5};
  for (size_t i = 0; i < CP_COUNT(betas); ++i) {
    Trial trial = begin(STATES, 1, 1, CASE_RATE, betas[i]);
    memset(trial.sound.samples, 0, sizeof(float) * CASE_LEAD_HOPS * CASE_HOP);
    for (int n = 200 * CASE_HOP; n < 220 * CASE_HOP; ++n) {
      trial.sound.samples[n] = n % 2 ? NAN : INFINITY;
    }
    hear(&trial, 0, HOPS);
    assert_int_equal(estimates[CASE_LEAD_HOPS - 1].state, CP_WAITING);
    assert_on_track(&trial, 260, HOPS);
    finish(&trial);
  }
}

static void stays_finished_when_no_path_is_left(void** state) {
  (void)state;
  Trial trial = begin(8, 1, 1, CASE_RATE, CP_DEFAULT_BETA);
  const int end_hop = CASE_LEAD_HOPS + trial.data->n_frames;
  assert_true(CASE_LEAD_HOPS + 4 * trial.data->n_frames < HOPS - 20);
  hear(&trial, 0, HOPS);
  assert_on_track(&trial, 50, end_hop - 10);
  for (int hop = end_hop + 20; hop < HOPS; ++hop) {
    assert_int_equal(estimates[hop].state, CP_FINISHED);
  }
  assert_int_equal(estimates[HOPS - 1].score_frame, trial.data->n_frames - 1);
  finish(&trial);
}

int main(int argc, char** argv) {
  device = cp_device_of_test(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(matches_the_reference_for_any_beta),
      cmocka_unit_test(matches_the_reference_with_many_bases),
      cmocka_unit_test(hears_many_hops_as_it_hears_one),
      cmocka_unit_test(finds_the_tempo_at_any_rate),
      cmocka_unit_test(starts_again_where_it_is_told),
      cmocka_unit_test(finds_the_player_after_lost_audio),
      cmocka_unit_test(survives_digital_silence_and_bad_samples),
      cmocka_unit_test(stays_finished_when_no_path_is_left),
  };
  return cmocka_run_group_tests(tests, cp_scratch_enter, cp_scratch_leave);
}

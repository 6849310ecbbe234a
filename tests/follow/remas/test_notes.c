// The remas method on scores of notes, through the harmonic model and on to the conductor.
#include "follow/remas/harmonic.h"
#include "follow/remas/tempo.h"
#include "tests/support/engine.h"
#include "tests/support/require.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"
#include "tests/support/testing.h"

enum {
  RATE = 48000,
  QUARTERS = 32,
};

static CpScore* invent(unsigned seed) {
  CpSketch sketch = {.bpm = 120, .beats = 4};
  cp_sketch_invent(&sketch, 0, QUARTERS, true, seed);
  CpScore* const score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  return score;
}

/// Follows a take. Free the estimates.
static CpEstimate* follow(const CpScore* score, const CpPerformance* take, double tuning_hz,
                          size_t* n_hops) {
  CpSound sound = cp_sound_render(take, (CpTone){.sample_rate = RATE, .tuning_hz = tuning_hz});
  const CpFollowerOptions options = {RATE, .tuning_hz = tuning_hz, .method = CP_METHOD_REMAS,
                                     .beta = CP_DEFAULT_BETA};
  CpFollower* follower = NULL;
  assert_int_equal(cp_follower_new(score, &options, &follower, NULL), CP_OK);
  *n_hops = (size_t)(take->seconds / CP_REMAS_HOP_S) - 1;
  CpEstimate* const estimates = cp_allocate(*n_hops, sizeof *estimates);
  assert_int_equal(cp_follower_hear_many(follower, sound.samples, *n_hops, estimates, NULL), CP_OK);
  cp_follower_free(follower);
  free(sound.samples);
  return estimates;
}

static void makes_a_basis_of_each_chord_and_a_state_of_each_run(void** state) {
  (void)state;
  CpSketch sketch = {.bpm = 60};
  cp_sketch_enter(&sketch, 1, "A4:1 A4 r C4+E4 A4");
  CpScore* const score = cp_sketch_load(&sketch);
  static CpRemasModel model;
  assert_int_equal(cp_remas_model_notes(score, 0, &model, NULL), CP_OK);
  assert_int_equal(model.n_bases, 3);
  assert_int_equal(model.n_states, 5);
  assert_int_equal(model.states[0].basis, CP_REMAS_SILENCE);
  assert_int_equal(model.states[1].first_frame, 77);
  assert_int_equal(model.states[2].basis, CP_REMAS_SILENCE);
  assert_int_equal(model.states[4].basis, model.states[1].basis);
  assert_true(model.states[3].is_anchor && !model.states[2].is_anchor);
  const float* const basis = model.bases[model.states[1].basis];
  CP_ASSERT_NEAR(basis[69 - 24], 1, 0.01);
  CP_ASSERT_NEAR(basis[81 - 24], 0.5, 0.05);
  CP_ASSERT_NEAR(basis[75 - 24], 0, 0.01);
  cp_remas_model_clear(&model);
  cp_score_free(score);
  cp_sketch_clear(&sketch);
}

static void refuses_a_score_of_days(void** state) {
  (void)state;
  CpSketch sketch = {.bpm = 10};
  cp_sketch_enter(&sketch, 20000, "A4:1");
  CpScore* const score = cp_sketch_load(&sketch);
  const CpFollowerOptions options = {RATE, .method = CP_METHOD_REMAS};
  CpFollower* follower = NULL;
  assert_int_equal(cp_follower_new(score, &options, &follower, NULL), CP_ERR_LIMIT);
  cp_score_free(score);
  cp_sketch_clear(&sketch);
}

static void ignores_a_false_anchor(void** state) {
  (void)state;
  CpRemasTempo tempo = {.speed = 1};
  for (int i = 0; i < 30; ++i) {
    cp_remas_tempo_add(&tempo, (CpRemasAnchor){20 * i, i == 8 ? 5000 : 30 * i});
    CP_ASSERT_NEAR(tempo.speed, i < 3 ? 1 : 1.5, 1e-9);
  }
  assert_int_equal(tempo.n_anchors, CP_REMAS_ANCHORS);
}

static void leads_the_conductor_at_baroque_pitch(void** state) {
  (void)state;
  CpScore* const score = invent(3);
  CpPerformance take = {.score = score, .random = cp_random(1)};
  cp_perform_rest(&take, 0.5);
  cp_perform(&take, 0, QUARTERS, (CpPace){.bpm = 90, .rubato = 0.05});
  cp_perform_rest(&take, 1);
  size_t n_hops = 0;
  CpEstimate* const estimates = follow(score, &take, 415, &n_hops);
  const CpRepertoire repertoire = {&(const CpScore*){score}, .count = 1};
  CpEngine* const engine = cp_test_engine(&repertoire, cp_test_options(CP_WORK_NONE, RATE));
  for (size_t hop = 0; hop < n_hops; ++hop) {
    const uint64_t n_frames = estimates[hop].frame - (hop ? estimates[hop - 1].frame : 0);
    const CpPhase phase = cp_test_process(engine, NULL, n_frames).phase;
    cp_engine_hear(engine, &estimates[hop]);
    const double quarter = cp_passage_quarter(take.passages, (double)estimates[hop].frame / RATE);
    if (quarter > 8 && quarter < QUARTERS - 1) {
      assert_int_equal(estimates[hop].state, CP_FOLLOWING);
      CP_ASSERT_NEAR(estimates[hop].bpm, 90, 8);
      CP_ASSERT_NEAR(phase.quarter, quarter, 0.3);
    }
  }
  assert_int_equal(estimates[n_hops - 1].state, CP_FINISHED);
  cp_engine_free(engine);
  free(estimates);
  cp_performance_clear(&take);
  cp_score_free(score);
}

static void tells_a_pause_and_other_music(void** state) {
  (void)state;
  CpScore* const score = invent(3);
  for (int is_pause = 0; is_pause < 2; ++is_pause) {
    CpPerformance take = {.score = score, .random = cp_random(1)};
    cp_perform_rest(&take, 0.5);
    cp_perform(&take, 0, is_pause ? 6 : 12, (CpPace){.bpm = 120});
    cp_perform_rest(&take, is_pause ? 2 : 0);
    for (size_t i = 0; i < take.n_notes; ++i) {
      take.notes[i].pitch += !is_pause && take.notes[i].start_s > 2 ? 25 : 0;
    }
    size_t n_hops = 0;
    CpEstimate* const estimates = follow(score, &take, 0, &n_hops);
    assert_int_equal(estimates[100].state, CP_FOLLOWING);
    assert_int_equal(estimates[n_hops - 1].state, is_pause ? CP_PAUSED : CP_SEARCHING);
    free(estimates);
    cp_performance_clear(&take);
  }
  cp_score_free(score);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(makes_a_basis_of_each_chord_and_a_state_of_each_run),
      cmocka_unit_test(refuses_a_score_of_days),
      cmocka_unit_test(ignores_a_false_anchor),
      cmocka_unit_test(leads_the_conductor_at_baroque_pitch),
      cmocka_unit_test(tells_a_pause_and_other_music),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

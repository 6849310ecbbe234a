// The follower on a GPU against the follower on the CPU. Skipped where there is no GPU.
#include "collaparte/follower.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"
#include "tests/support/testing.h"

#include <stdio.h>

enum {
  RATE = 48000,
  HOP = RATE / CP_HOPS_PER_S,
  SKIPPED = 77
};

// A detuned rehearsal with a pause, a jump, some lost audio, and a call to go back to the start.
static void assert_back_ends_agree(double score_quarters) {
  CpSketch sketch = {.bpm = 120, .beats = 4};
  cp_sketch_invent(&sketch, 0, score_quarters, true, 3);
  CpScore* const score = cp_sketch_load(&sketch);
  CpPerformance take = {.score = score, .random = cp_random(2)};
  const CpPace pace = {.bpm = 132, .rubato = 0.1, .jitter_s = 0.01};
  cp_perform_rest(&take, 0.5);
  cp_perform(&take, 0, 12, pace);
  cp_perform_rest(&take, 1.5);
  cp_perform(&take, score_quarters - 12, score_quarters, pace);
  cp_perform_rest(&take, 0.5);
  cp_perform(&take, 0, 8, pace);
  const CpSound sound = cp_sound_render(&take, (CpTone){.sample_rate = RATE, .tuning_hz = 448});
  const size_t n_hops = sound.n_frames / HOP;
  const size_t locate_hop = (size_t)(take.passages[2].start_s * CP_HOPS_PER_S) - 10;

  CpFollower* followers[2];
  for (int i = 0; i < 2; ++i) {
    const CpFollowerOptions options = {RATE, .device = {i ? CP_DEVICE_GPU : CP_DEVICE_CPU, 0}};
    assert_int_equal(cp_follower_new(score, &options, &followers[i], NULL), CP_OK);
    assert_int_equal(cp_follower_device(followers[i]).kind, options.device.kind);
  }
  size_t differing = 0;
  CpEstimate now[2] = {{0}};
  for (size_t hop = 0; hop < n_hops; ++hop) {
    for (int i = 0; i < 2; ++i) {
      if (hop == locate_hop) {
        CP_ASSERT_NEAR(now[i].quarter, score_quarters, 1);
        cp_follower_locate(followers[i], 0, 130);
      }
      if (hop >= 300 && hop < 330) {
        cp_follower_skip(followers[i], HOP);
      } else {
        assert_int_equal(cp_follower_hear(followers[i], sound.samples + hop * HOP, &now[i], NULL),
                         CP_OK);
      }
    }
    differing += now[0].state != now[1].state || fabs(now[0].quarter - now[1].quarter) > 0.002 ||
                 fabs(now[0].confidence - now[1].confidence) > 0.02;
  }
  CP_ASSERT_NEAR(now[1].quarter, 8, 0.5);
  assert_in_range(differing, 0, n_hops / 100);

  cp_follower_free(followers[0]);
  cp_follower_free(followers[1]);
  free(sound.samples);
  cp_performance_clear(&take);
  cp_score_free(score);
  cp_sketch_clear(&sketch);
}

static void agree_on_a_score_that_fits_one_block(void** state) {
  (void)state;
  assert_back_ends_agree(64);
}

static void agree_on_a_score_that_takes_many(void** state) {
  (void)state;
  assert_back_ends_agree(4000);
}

int main(void) {
  CpError why;
  if (cp_gpu_count(&why) == 0) {
    printf("skipped: %s\n", why.message);
    return SKIPPED;
  }
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(agree_on_a_score_that_fits_one_block),
      cmocka_unit_test(agree_on_a_score_that_takes_many),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

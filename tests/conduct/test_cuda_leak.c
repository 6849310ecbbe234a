// The discount of the accompaniment on a GPU against that on the CPU. Skipped where there is no
// GPU.
#include "collaparte/follower.h"
#include "tests/support/gpu.h"
#include "tests/support/require.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"
#include "tests/support/testing.h"

#include <sys/param.h>

enum {
  RATE = 16000,
  HOP = RATE / CP_HOPS_PER_S,
  PLAYED_QUARTERS = 16,
};

static const double DELAY_S = 0.08;

static CpScore* invent(double quarters, unsigned seed) {
  CpSketch sketch = {.bpm = 120, .beats = 4};
  cp_sketch_invent(&sketch, 0, quarters, false, seed);
  CpScore* const score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  return score;
}

static void tell(CpFollower* follower, const CpPerformance* leak) {
  for (size_t i = 0; i < 2 * leak->n_notes; ++i) {
    const CpPlayedNote* const note = &leak->notes[i / 2];
    const double sent_s = (i % 2 ? note->end_s : note->start_s) - DELAY_S;
    const CpMidiMessage message = {
        (uint64_t)(sent_s * RATE), {i % 2 ? 0x80 : 0x90, (uint8_t)note->pitch, 80}, 3};
    cp_follower_discount(follower, &message);
  }
}

/// `leak` may be NULL, for a follower that is not told. Free the estimates.
static CpEstimate* follow(const CpScore* score, const CpSound* sound, const CpPerformance* leak,
                          CpDeviceKind kind, size_t batch_hops) {
  CpFollower* follower = NULL;
  const CpFollowerOptions options = {RATE, .device = {kind, 0}};
  assert_int_equal(cp_follower_new(score, &options, &follower, NULL), CP_OK);
  if (leak) {
    tell(follower, leak);
  }
  const size_t n_hops = sound->n_frames / HOP;
  CpEstimate* const estimates = cp_allocate(n_hops, sizeof *estimates);
  for (size_t hop = 0; hop < n_hops; hop += batch_hops) {
    assert_int_equal(cp_follower_hear_many(follower, sound->samples + hop * HOP,
                                           MIN(batch_hops, n_hops - hop), estimates + hop, NULL),
                     CP_OK);
  }
  cp_follower_free(follower);
  return estimates;
}

/// Frees `got`.
static size_t count_differences(const CpEstimate* expected, CpEstimate* got, size_t n_hops) {
  size_t count = 0;
  for (size_t i = 0; i < n_hops; ++i) {
    count += cp_estimates_differ(&got[i], &expected[i]);
  }
  free(got);
  return count;
}

// The accompaniment plays the tune, and the soloist comes in with it half way.
static void assert_back_ends_agree(double score_quarters) {
  CpScore* const score = invent(score_quarters, 5);
  CpPerformance leak = {.score = score, .random = cp_random(1), .seconds = 0.2};
  cp_perform(&leak, 0, PLAYED_QUARTERS, (CpPace){.bpm = 120});
  CpPerformance solo = {.score = score, .random = cp_random(2), .seconds = 4.1};
  cp_perform(&solo, 0, 8, (CpPace){.bpm = 110});
  leak.seconds = solo.seconds;
  const CpSound mix = cp_sound_render(&solo, (CpTone){RATE, .instrument = CP_SUSTAINED});
  const CpSound echo = cp_sound_render(&leak, (CpTone){.sample_rate = RATE});
  for (size_t i = 0; i < mix.n_frames; ++i) {
    mix.samples[i] += echo.samples[i];
  }
  const size_t n_hops = mix.n_frames / HOP;
  CpEstimate* const cpu = follow(score, &mix, &leak, CP_DEVICE_CPU, 1);
  CP_ASSERT_NEAR(cpu[n_hops - 1].quarter, 8, 0.5);
  for (size_t batch_hops = 1; batch_hops < 100; batch_hops += 76) {
    CpEstimate* const gpu = follow(score, &mix, &leak, CP_DEVICE_GPU, batch_hops);
    assert_in_range(count_differences(cpu, gpu, n_hops), 0, n_hops / 100);
  }
  CpEstimate* const untold = follow(score, &mix, NULL, CP_DEVICE_GPU, n_hops);
  assert_in_range(count_differences(cpu, untold, n_hops), n_hops / 4, n_hops);

  free(cpu);
  free(mix.samples);
  free(echo.samples);
  cp_performance_clear(&leak);
  cp_performance_clear(&solo);
  cp_score_free(score);
}

static void agree_on_a_short_score(void** state) {
  (void)state;
  assert_back_ends_agree(64);
}

static void agree_on_a_score_that_takes_many_blocks(void** state) {
  (void)state;
  assert_back_ends_agree(8000);
}

// An argument picks tests by pattern, since compute-sanitizer is slow.
int main(int argc, char** argv) {
  cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
  cp_skip_without_gpu();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(agree_on_a_short_score),
      cmocka_unit_test(agree_on_a_score_that_takes_many_blocks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

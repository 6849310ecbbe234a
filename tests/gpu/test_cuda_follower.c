// The follower on a GPU against the follower on the CPU. Skipped where there is no GPU.
#include "collaparte/follower.h"
#include "tests/support/gpu.h"
#include "tests/support/require.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"
#include "tests/support/testing.h"

enum {
  RATE = 48000,
  HOP = RATE / CP_HOPS_PER_S,
};

static const double SHARP_HZ = 448;

// A rehearsal: the opening, the ending after a pause, and the opening again.
static CpSound rehearse(double score_quarters, double tuning_hz, CpScore** score,
                        CpPerformance* take) {
  CpSketch sketch = {.bpm = 120, .beats = 4};
  cp_sketch_invent(&sketch, 0, score_quarters, true, 3);
  *score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  *take = (CpPerformance){.score = *score, .random = cp_random(2)};
  const CpPace pace = {.bpm = 132, .rubato = 0.1, .jitter_s = 0.01};
  cp_perform_rest(take, 0.5);
  cp_perform(take, 0, 12, pace);
  cp_perform_rest(take, 1.5);
  cp_perform(take, score_quarters - 12, score_quarters, pace);
  cp_perform_rest(take, 0.5);
  cp_perform(take, 0, 8, pace);
  return cp_sound_render(take, (CpTone){.sample_rate = RATE, .tuning_hz = tuning_hz});
}

static CpFollower* new_follower(const CpScore* score, CpDeviceKind kind) {
  const CpFollowerOptions options = {RATE, .device = {kind, 0}};
  CpFollower* follower = NULL;
  assert_int_equal(cp_follower_new(score, &options, &follower, NULL), CP_OK);
  assert_int_equal(cp_follower_device(follower).kind, kind);
  return follower;
}

// Hop by hop, with a takeover, some audio lost, a gap, and a call to go back to the start.
static void assert_back_ends_agree(double score_quarters, double tuning_hz) {
  CpScore* score;
  CpPerformance take;
  const CpSound sound = rehearse(score_quarters, tuning_hz, &score, &take);
  const size_t n_hops = sound.n_frames / HOP;
  const size_t locate_hop = (size_t)(take.passages[2].start_s * CP_HOPS_PER_S) - 10;
  CpFollower* const followers[] = {new_follower(score, CP_DEVICE_CPU),
                                   new_follower(score, CP_DEVICE_GPU)};
  size_t differing = 0;
  CpEstimate now[2] = {{0}};
  for (size_t hop = 0; hop < n_hops; ++hop) {
    for (int i = 0; i < 2; ++i) {
      if (hop == 200) {
        cp_follower_take_up(followers[i], &now[i]);
      }
      if (hop == 450) {
        cp_follower_miss(followers[i], 2);
      }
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
    differing += cp_estimates_differ(&now[0], &now[1]);
  }
  CP_ASSERT_NEAR(now[1].quarter, 8, 0.5);
  assert_in_range(differing, 0, n_hops / 100);

  cp_follower_free(followers[0]);
  cp_follower_free(followers[1]);
  free(sound.samples);
  cp_performance_clear(&take);
  cp_score_free(score);
}

// Calls of odd sizes, so that they begin and end anywhere in the GPU's blocks.
static void assert_batches_agree(double score_quarters) {
  CpScore* score;
  CpPerformance take;
  const CpSound sound = rehearse(score_quarters, SHARP_HZ, &score, &take);
  const size_t n_hops = sound.n_frames / HOP;
  CpEstimate* const batched = cp_allocate(n_hops, sizeof *batched);
  CpFollower* const gpu = new_follower(score, CP_DEVICE_GPU);
  for (size_t done = 0, count = 1; done < n_hops; done += count, count = 7 * count + 2) {
    count = count < n_hops - done ? count : n_hops - done;
    assert_int_equal(
        cp_follower_hear_many(gpu, sound.samples + done * HOP, count, batched + done, NULL), CP_OK);
  }
  CpFollower* const cpu = new_follower(score, CP_DEVICE_CPU);
  size_t differing = 0;
  for (size_t hop = 0; hop < n_hops; ++hop) {
    CpEstimate single;
    assert_int_equal(cp_follower_hear(cpu, sound.samples + hop * HOP, &single, NULL), CP_OK);
    differing += cp_estimates_differ(&single, &batched[hop]);
  }
  CP_ASSERT_NEAR(batched[n_hops - 1].quarter, 8, 0.5);
  assert_in_range(differing, 0, n_hops / 100);

  cp_follower_free(gpu);
  cp_follower_free(cpu);
  free(batched);
  free(sound.samples);
  cp_performance_clear(&take);
  cp_score_free(score);
}

static void agree_in_batches_on_a_short_score(void** state) {
  (void)state;
  assert_batches_agree(1000);
}

static void agree_in_batches_on_a_long_score(void** state) {
  (void)state;
  assert_batches_agree(8000);
}

static void agree_on_a_score_that_fits_one_block(void** state) {
  (void)state;
  assert_back_ends_agree(64, SHARP_HZ);
}

static void agree_on_a_score_that_takes_many(void** state) {
  (void)state;
  assert_back_ends_agree(4000, SHARP_HZ);
}

static void agree_on_a_player_an_octave_down(void** state) {
  (void)state;
  assert_back_ends_agree(64, SHARP_HZ / 2);
}

// An argument picks tests by pattern, since compute-sanitizer is slow.
int main(int argc, char** argv) {
  cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
  cp_skip_without_gpu();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(agree_on_a_score_that_fits_one_block),
      cmocka_unit_test(agree_on_a_score_that_takes_many),
      cmocka_unit_test(agree_on_a_player_an_octave_down),
      cmocka_unit_test(agree_in_batches_on_a_short_score),
      cmocka_unit_test(agree_in_batches_on_a_long_score),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

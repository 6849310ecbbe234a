// Inputs that other programs have got wrong. `test_stats_pitfalls gpu` takes a GPU.
#include "tests/arrays/stats/case.h"

#include "tests/support/gpu.h"

enum {
  LARGE = 300000, // Cut into parts on either device
};

static const size_t SIZES[] = {100, LARGE};

static float* filled(size_t count, float value) {
  float* const values = cp_allocate(count, sizeof *values);
  for (size_t i = 0; i < count; ++i) {
    values[i] = value;
  }
  return values;
}

// The first five are defects of GPU_mean_and_stdev.

static void each_batch_has_its_own_limits(void** state) {
  (void)state;
  float* const values = cp_case_noise(2 * LARGE, 1);
  for (size_t i = LARGE; i < 2 * LARGE; ++i) {
    values[i] = 1000 + 50 * values[i];
  }
  const CpStatsOptions options = {.width = 600, .height = LARGE / 600, .n_batches = 2, .sigma = 3};
  CP_ASSERT_NEAR(cp_case_check(options, values).sd, 50 * 0.9848, 0.3);
  free(values);
}

static void few_tiles_are_all_clipped(void** state) {
  (void)state;
  float* const values = cp_case_noise(32 * 4096, 2);
  for (size_t n_tiles = 1; n_tiles <= 32; n_tiles *= 2) {
    const CpStats stats =
        cp_case_check((CpStatsOptions){.width = n_tiles * 4096, .sigma = 3}, values);
    assert_in_range(stats.count, n_tiles * 4060, n_tiles * 4095);
  }
  free(values);
}

static void a_lone_low_outlier_is_clipped(void** state) {
  (void)state;
  float* const values = filled(LARGE, 0);
  for (size_t place = 0; place < LARGE; place += 59999) {
    for (size_t i = 0; i < LARGE; ++i) {
      values[i] = i == place ? -50 : (float)(i % 2);
    }
    assert_int_equal(cp_case_check((CpStatsOptions){.width = LARGE, .sigma = 3}, values).count,
                     LARGE - 1);
  }
  free(values);
}

// The 10s pull the first limits up, past the -1. Once they are gone it is within 1 deviation,
// but astropy's sigma_clipped_stats() leaves it out. The original takes it back in some tiles only.
static void no_value_returns_when_the_limits_move(void** state) {
  (void)state;
  static const float pattern[] = {-1, 0, 0, 0, 0, 7, 10, 10, 10, 10};
  for (size_t k = 0; k < CP_COUNT(SIZES); ++k) {
    const size_t count = SIZES[k] * CP_COUNT(pattern);
    float* const values = filled(count, 0);
    for (size_t i = 0; i < count; ++i) {
      values[i] = pattern[i % CP_COUNT(pattern)];
    }
    CpStatsOptions options = {.width = count, .sigma = 1, .rounds = 1};
    CP_ASSERT_NEAR(cp_case_check(options, values).min, 0, 0);
    options.rounds = 2;
    assert_int_equal(cp_case_check(options, values).count, 4 * SIZES[k]);
    free(values);
  }
}

static void no_axis_is_too_long_for_a_launch(void** state) {
  (void)state;
  float* const values = cp_case_noise(2200000, 3);
  const CpStatsOptions tall = {.width = 2, .height = 1100000, .offset = 1};
  assert_int_equal(cp_case_check(tall, values).count, 1100000);
  assert_int_equal(cp_case_check((CpStatsOptions){.width = 3, .depth = 70000}, values).count,
                   210000);
  assert_int_equal(cp_case_check((CpStatsOptions){.width = 3, .n_batches = 70000}, values).count,
                   3);
  free(values);
}

// GPU_mean_and_stdev's own example: uniform values, with one in twenty set to 2.
static void spikes_are_clipped_from_uniform_values(void** state) {
  (void)state;
  float* const values = filled(LARGE, 2);
  CpRandom random = cp_random(4);
  for (size_t i = 0; i < LARGE; ++i) {
    values[i] = cp_random_below(&random, 20) ? (float)cp_random_uniform(&random) : 2;
  }
  const CpStatsOptions options = {.width = 600, .height = LARGE / 600, .offset = 7, .sigma = 3};
  const CpStats stats = cp_case_check(options, values);
  CP_ASSERT_NEAR(stats.mean, 0.5, 0.002);
  CP_ASSERT_NEAR(stats.sd, 0.2887, 0.002);
  free(values);
}

// https://github.com/scipy/scipy/issues/8632
static void constant_data_survives_clipping(void** state) {
  (void)state;
  for (size_t k = 0; k < CP_COUNT(SIZES); ++k) {
    const CpStatsOptions options = {.width = SIZES[k], .sigma = 3};
    float* const values = filled(SIZES[k], 0.1F);
    cp_assert_same_stats(cp_case_check(options, values), (CpStats){0.1F, 0, SIZES[k], 0.1F, 0.1F});
    values[0] = 1e30F;
    cp_assert_same_stats(cp_case_check(options, values),
                         (CpStats){0.1F, 0, SIZES[k] - 1, 0.1F, 0.1F});
    free(values);
  }
}

// https://github.com/astropy/astropy/pull/10099
static void blanks_count_for_nothing(void** state) {
  (void)state;
  for (size_t k = 0; k < CP_COUNT(SIZES); ++k) {
    const CpStatsOptions options = {.width = SIZES[k], .sigma = 3};
    float* const values = filled(SIZES[k], NAN);
    assert_int_equal(cp_case_check(options, values).count, 0);
    values[17] = 1, values[SIZES[k] - 1] = 3;
    cp_assert_same_stats(cp_case_check(options, values), (CpStats){2, 1, 2, 1, 3});
    free(values);
  }
}

// https://github.com/xarray-contrib/xarray-spatial/issues/2831
static void no_level_or_scale_loses_the_deviation(void** state) {
  (void)state;
  static const float cases[][2] = {{1e7F, 2}, {0, 1e-30F}, {0, 1e-41F}, {-1e37F, 1e36F}};
  for (size_t k = 0; k < CP_COUNT(cases); ++k) {
    float* const values = cp_case_noise(LARGE, 5);
    for (size_t i = 0; i < LARGE; ++i) {
      values[i] = cases[k][0] + cases[k][1] * values[i];
    }
    for (int sigma = 0; sigma <= 3; sigma += 3) {
      const CpStatsOptions options = {
          .width = 600, .height = LARGE / 600, .sigma = sigma, .tile_width = 9};
      CP_ASSERT_NEAR(cp_case_check(options, values).sd / cases[k][1], 1, 0.02);
    }
    free(values);
  }
}

// https://github.com/astropy/astropy/issues/17185
static void a_large_image_is_clipped_like_a_small_one(void** state) {
  (void)state;
  const CpStatsOptions options = {.width = 9576, .height = 6388, .sigma = 3};
  const size_t count = cp_case_count(options);
  float* const values = filled(count, 0);
  float* const noise = cp_case_noise(LARGE, 6);
  for (size_t i = 0; i < count; ++i) {
    values[i] = 1000 + 10 * noise[i % LARGE];
  }
  const CpStats small = cp_case_check((CpStatsOptions){.width = LARGE, .sigma = 3}, values);
  CpStatsPlan* const plan = cp_case_plan(options);
  CpStats large;
  assert_int_equal(cp_stats_run(plan, values, &large, NULL, NULL, NULL), CP_OK);
  CP_ASSERT_NEAR(large.mean, small.mean, 1e-3);
  CP_ASSERT_NEAR(large.sd, small.sd, 1e-3);
  cp_stats_free(plan);
  free(noise);
  free(values);
}

static CpStatus read_ones(void* context, size_t first, size_t count, void* values, CpError* error) {
  (void)context, (void)first, (void)error;
  for (size_t i = 0; i < count; ++i) {
    ((float*)values)[i] = 1;
  }
  return CP_OK;
}

// https://github.com/cupy/cupy/issues/6425, with more rows
static void more_than_2_to_the_32_ones_have_no_deviation(void** state) {
  (void)state;
  CpStatsPlan* const plan = cp_case_plan((CpStatsOptions){.width = 269, .height = 16000000});
  CpStats stats;
  assert_int_equal(cp_stats_run_reader(plan, (CpStatsReader){read_ones, NULL}, &stats, NULL, NULL),
                   CP_OK);
  cp_assert_same_stats(stats, (CpStats){1, 0, 4304000000, 1, 1});
  cp_stats_free(plan);
}

int main(int argc, char** argv) {
  cp_case_use(cp_device_of_test(argc, argv));
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_batch_has_its_own_limits),
      cmocka_unit_test(few_tiles_are_all_clipped),
      cmocka_unit_test(a_lone_low_outlier_is_clipped),
      cmocka_unit_test(no_value_returns_when_the_limits_move),
      cmocka_unit_test(no_axis_is_too_long_for_a_launch),
      cmocka_unit_test(spikes_are_clipped_from_uniform_values),
      cmocka_unit_test(constant_data_survives_clipping),
      cmocka_unit_test(blanks_count_for_nothing),
      cmocka_unit_test(no_level_or_scale_loses_the_deviation),
      cmocka_unit_test(a_large_image_is_clipped_like_a_small_one),
      cmocka_unit_test(more_than_2_to_the_32_ones_have_no_deviation),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

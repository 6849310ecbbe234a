// Arrays of every shape and kind against the definition.
// `test_stats_definition [cpu|gpu [FILTER]]`
#include "base/error.h"
#include "tests/arrays/stats/case.h"
#include "tests/support/gpu.h"

static size_t pick(CpRandom* random, size_t limit) {
  return (size_t)cp_random_below(random, (int)limit);
}

// Noise with blanks and outliers, and sometimes a slope, so that samples mislead.
static void* make_values(CpRandom* random, CpStatsOptions options) {
  const size_t count = cp_case_count(options);
  const double slope = pick(random, 3) ? 0 : 30.0 / (double)count;
  const double outlier_share = 0.03 * (double)pick(random, 3);
  void* const values = cp_allocate(count, sizeof(double));
  for (size_t i = 0; i < count; ++i) {
    double x = 100 + cp_random_normal(random) + slope * (double)i;
    x += cp_random_uniform(random) < outlier_share ? exp(10 * cp_random_uniform(random)) : 0;
    x = pick(random, 100) ? x : (const double[]){NAN, INFINITY, -INFINITY}[pick(random, 3)];
    if (options.type == CP_FLOAT64) {
      ((double*)values)[i] = x;
    } else {
      ((float*)values)[i] = (float)x;
    }
  }
  return values;
}

static void random_arrays_match_the_definition(void** state) {
  (void)state;
  static const size_t widths[] = {1, 2, 3, 5, 269, 1031, 70001};
  static const double sigmas[] = {0, 0, 1.3, 2.5, 3, 3, 5};
  for (unsigned seed = 0; seed < 100; ++seed) {
    CpRandom random = cp_random(seed);
    CpStatsOptions options = {.type = seed % 3 ? CP_FLOAT32 : CP_FLOAT64};
    options.width = widths[pick(&random, CP_COUNT(widths))];
    options.height = 1 + pick(&random, (seed % 2 ? 150000 : 3000) / options.width);
    options.depth = 1 + pick(&random, 2);
    options.n_batches = 1 + pick(&random, 3);
    options.offset = pick(&random, 2) * pick(&random, options.width);
    options.sigma = sigmas[pick(&random, CP_COUNT(sigmas))];
    options.rounds = (int)pick(&random, 8);
    options.tile_width = pick(&random, 2) * pick(&random, 700);
    options.tile_height = pick(&random, 2) * pick(&random, 40);
    options.window_bytes = pick(&random, 3) ? 0 : 1000 + pick(&random, 300000);
    void* const values = make_values(&random, options);
    cp_case_check(options, values);
    free(values);
  }
}

static void many_batches_and_tiles_of_any_size_match_the_definition(void** state) {
  (void)state;
  static const CpStatsOptions cases[] = {
      {.width = 1, .n_batches = 301},
      {.width = 3, .height = 3, .n_batches = 301, .sigma = 1.3, .tile_width = 1, .tile_height = 1},
      {.width = 7, .height = 9, .n_batches = 77, .offset = 2, .sigma = 2, .type = CP_FLOAT64},
      {.width = 10, .height = 10, .n_batches = 37, .sigma = 1.8, .rounds = 2}, // The most in lanes
      {.width = 101, .n_batches = 37, .sigma = 1.8},
      {.width = 15, .height = 5, .depth = 3, .n_batches = 45, .sigma = 3, .tile_width = 4},
      {.width = 1000, .n_batches = 9, .offset = 1, .sigma = 2.5},
      {.width = 33001, .n_batches = 150, .sigma = 3},
      {.width = 301, .height = 299, .tile_width = 1, .tile_height = 299, .sigma = 3},
      {.width = 5, .height = 9001, .offset = 1, .tile_width = 3, .tile_height = 7000},
      {.width = 301, .height = 299, .tile_width = 300, .tile_height = 200},
      {.width = 300001, .height = 3, .tile_width = 300000}, // More slices than the last has columns
  };
  for (unsigned i = 0; i < CP_COUNT(cases); ++i) {
    CpRandom random = cp_random(i);
    void* const values = make_values(&random, cases[i]);
    cp_case_check(cases[i], values);
    free(values);
  }
}

// On the CPU, these are summed in lanes of each kind, in slices, and in windows that end anywhere.
static void tiles_of_any_shape_match_the_definition(void** state) {
  (void)state;
  static const size_t widths[] = {2, 7, 100, 1031, 200003};
  static const size_t sides[] = {1, 2, 5, 9, 32, 33, 300, 600, 150000, SIZE_MAX / 2};
  for (unsigned seed = 0; seed < 120; ++seed) {
    CpRandom random = cp_random(seed);
    CpStatsOptions options = {.type = seed % 3 ? CP_FLOAT32 : CP_FLOAT64};
    options.width = widths[seed % CP_COUNT(widths)];
    options.height = 1 + pick(&random, 300000 / options.width + 1);
    options.offset = pick(&random, 2);
    options.tile_width = sides[pick(&random, CP_COUNT(sides))];
    options.tile_height = sides[pick(&random, CP_COUNT(sides))];
    options.window_bytes = pick(&random, 2) * (1000 + pick(&random, 900000));
    void* const values = make_values(&random, options);
    cp_case_check(options, values);
    free(values);
  }
}

// On a GPU these fill or just overflow the registers of teams of every size.
static void tiny_batches_match_the_definition(void** state) {
  (void)state;
  CpRandom random = cp_random(1);
  for (size_t room = 12; room <= 2048; room = room % 3 ? room / 2 * 3 : room / 3 * 4) {
    for (size_t length = room - 3; length <= room; ++length) {
      const size_t height = length % 3 ? 1 + (length % 2 == 0) : 3;
      const CpStatsOptions options = {.type = pick(&random, 3) ? CP_FLOAT32 : CP_FLOAT64,
                                      .width = length / height,
                                      .height = height,
                                      .n_batches = 2 + pick(&random, 70),
                                      .offset = pick(&random, 2) * pick(&random, 5),
                                      .sigma = 1.5 * (double)pick(&random, 3)};
      void* const values = make_values(&random, options);
      cp_case_check(options, values);
      free(values);
    }
  }
}

// The expected figures are astropy's, from sigma_clip(values, cenfunc="mean", masked=False).
static void clipping_agrees_with_astropy(void** state) {
  (void)state;
  static float values[100000];
  for (size_t i = 0; i < CP_COUNT(values); ++i) {
    values[i] = (float)tan(3.1 * ((double)(i * 7919 % CP_COUNT(values)) / 1e5 - 0.499));
  }
  static const struct {
    double sigma;
    int rounds;
    size_t count;
    double mean, sd;
  } cases[] = {
      {3, 5, 89503, 0.000000000000, 1.698241263631},
      {3, 1, 97465, 0.003751991024, 3.162772300023},
      {2, 5, 72718, 0.000028934710, 0.930996980490},
      {4, 100, 94359, 0.000000000000, 2.300563291907},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    const CpStats stats = cp_case_check((CpStatsOptions){.width = CP_COUNT(values),
                                                         .sigma = cases[i].sigma,
                                                         .rounds = cases[i].rounds},
                                        values);
    assert_int_equal(stats.count, cases[i].count);
    CP_ASSERT_NEAR(stats.mean, cases[i].mean, 1e-9);
    CP_ASSERT_NEAR(stats.sd, cases[i].sd, 1e-9);
  }
}

typedef struct {
  const float* values;
  size_t n_read;
} Counter;

static CpStatus read_counting(void* context, size_t first, size_t count, void* values,
                              CpError* error) {
  (void)error;
  Counter* const counter = context;
  memcpy(values, counter->values + first, count * sizeof(float));
  counter->n_read += count;
  return CP_OK;
}

static void noise_is_clipped_in_one_pass(void** state) {
  (void)state;
  const CpStatsOptions options = {.width = 1500, .height = 1500, .sigma = 3};
  float* const values = cp_case_noise(cp_case_count(options), 1);
  Counter counter = {values, 0};
  CpStatsPlan* const plan = cp_case_plan(options);
  CpStats stats;
  assert_int_equal(
      cp_stats_run_reader(plan, (CpStatsReader){read_counting, &counter}, &stats, NULL, NULL),
      CP_OK);
  assert_int_equal(counter.n_read, cp_case_count(options));
  CP_ASSERT_NEAR(stats.sd, 0.984847, 0.002);
  CP_ASSERT_NEAR((double)stats.count / (double)counter.n_read, 0.996869, 0.0002);
  cp_stats_free(plan);
  free(values);
}

static CpStatus read_failing(void* context, size_t first, size_t count, void* values,
                             CpError* error) {
  (void)context;
  memset(values, 0, count * sizeof(float));
  if (first > 0) {
    return CP_FAIL(error, CP_ERR_IO, "the disk is gone");
  }
  return CP_OK;
}

static void a_reader_s_failure_ends_the_run(void** state) {
  (void)state;
  CpStatsPlan* const plan =
      cp_case_plan((CpStatsOptions){.width = 1000, .sigma = 3, .window_bytes = 400});
  CpStats stats;
  CpError error;
  assert_int_equal(
      cp_stats_run_reader(plan, (CpStatsReader){read_failing, NULL}, &stats, NULL, &error),
      CP_ERR_IO);
  assert_string_equal(error.message, "the disk is gone");
  cp_stats_free(plan);
}

static void wrong_options_are_refused(void** state) {
  (void)state;
  static const struct {
    CpStatsOptions options;
    const char* cause;
  } cases[] = {
      {{.width = 0}, "width"},
      {{.width = 4, .offset = 4}, "offset of 4"},
      {{.width = 4, .sigma = -1}, "sigma"},
      {{.width = 4, .sigma = NAN}, "sigma"},
      {{.width = 4, .sigma = 3, .rounds = -1}, "rounds"},
      {{.width = SIZE_MAX / 2, .height = 4}, "too many"},
      {{.width = 4, .device = {CP_DEVICE_GPU, 999}}, "GPU"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    CpStatsPlan* plan = NULL;
    CpError error;
    assert_int_not_equal(cp_stats_new(&cases[i].options, &plan, &error), CP_OK);
    assert_null(plan);
    CP_ASSERT_CONTAINS(error.message, cases[i].cause);
  }
}

int main(int argc, char** argv) {
  cp_case_use(cp_device_of_test(argc, argv));
  cmocka_set_test_filter(argc > 2 ? argv[2] : NULL);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_arrays_match_the_definition),
      cmocka_unit_test(many_batches_and_tiles_of_any_size_match_the_definition),
      cmocka_unit_test(tiles_of_any_shape_match_the_definition),
      cmocka_unit_test(tiny_batches_match_the_definition),
      cmocka_unit_test(clipping_agrees_with_astropy),
      cmocka_unit_test(noise_is_clipped_in_one_pass),
      cmocka_unit_test(a_reader_s_failure_ends_the_run),
      cmocka_unit_test(wrong_options_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

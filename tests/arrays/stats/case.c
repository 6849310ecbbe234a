#include "tests/arrays/stats/case.h"

#include <float.h>
#include <sys/param.h>

static CpDevice device = {CP_DEVICE_CPU, 0};

void cp_case_use(CpDevice chosen) {
  device = chosen;
}

CpStatsPlan* cp_case_plan(CpStatsOptions options) {
  options.device = device;
  CpStatsPlan* plan = NULL;
  CpError error;
  if (cp_stats_new(&options, &plan, &error)) {
    CP_FAIL_TEST("%s", error.message);
  }
  return plan;
}

size_t cp_case_count(CpStatsOptions options) {
  return options.width * MAX(options.height, 1) * MAX(options.depth, 1) * MAX(options.n_batches, 1);
}

float* cp_case_noise(size_t count, unsigned seed) {
  float* const values = cp_allocate(count, sizeof *values);
  CpRandom random = cp_random(seed);
  for (size_t i = 0; i < count; ++i) {
    values[i] = (float)cp_random_normal(&random);
  }
  return values;
}

void cp_assert_same_stats(CpStats actual, CpStats expected) {
  assert_int_equal(actual.count, expected.count);
  if (expected.count == 0) {
    assert_true(isnan(actual.mean) && isnan(actual.sd) && isnan(actual.min) && isnan(actual.max));
    return;
  }
  const double rounding = expected.sd > 0 ? 1e-14 * fabs(expected.mean) : 0;
  CP_ASSERT_NEAR(actual.mean, expected.mean, 1e-9 * expected.sd + rounding);
  CP_ASSERT_NEAR(actual.sd, expected.sd, 1e-9 * expected.sd + rounding);
  CP_ASSERT_NEAR(actual.min, expected.min, 0);
  CP_ASSERT_NEAR(actual.max, expected.max, 0);
}

typedef struct {
  const void* values;
  CpElementType type;
  size_t pitch;
} Array;

typedef struct {
  size_t row, column, height, width;
} Box;

// Two passes: the mean, and then the distances from it.
static CpStats define(Array array, Box box, double low, double high) {
  CpStats stats = {NAN, NAN, 0, NAN, NAN};
  long double sum = 0;
  long double scatter = 0;
  for (int pass = 0; pass < 2; ++pass) {
    for (size_t row = box.row; row < box.row + box.height; ++row) {
      for (size_t i = row * array.pitch + box.column, end = i + box.width; i < end; ++i) {
        const double x = array.type == CP_FLOAT64 ? ((const double*)array.values)[i]
                                                  : ((const float*)array.values)[i];
        const bool is_kept = x >= low && x <= high;
        if (is_kept && pass == 0) {
          sum += x;
          ++stats.count;
          stats.min = fmin(stats.min, x);
          stats.max = fmax(stats.max, x);
        } else if (is_kept) {
          scatter += (x - stats.mean) * (x - stats.mean);
        }
      }
    }
    stats.mean = stats.min == stats.max ? stats.min : (double)(sum / stats.count);
  }
  stats.sd = (double)sqrtl(scatter / stats.count);
  return stats;
}

static CpStats define_clipped(Array array, Box box, CpStatsOptions options) {
  CpStats stats = define(array, box, -DBL_MAX, DBL_MAX);
  const int rounds = options.rounds ? options.rounds : 5;
  for (int round = 0; options.sigma > 0 && round < rounds && stats.count > 0; ++round) {
    const double reach = options.sigma * stats.sd;
    stats = define(array, box, fmax(stats.mean - reach, stats.min),
                   fmin(stats.mean + reach, stats.max));
  }
  return stats;
}

// Returns the tiles that follow those of this plane.
static const CpStats* compare_tiles(CpStatsOptions options, Array array, Box plane, CpStats batch,
                                    const CpStats* tiles) {
  const size_t usual_width = plane.height > 1 ? 512 : 4096;
  const size_t width = options.tile_width ? options.tile_width : usual_width;
  const size_t height = options.tile_height ? options.tile_height : 16;
  for (size_t row = 0; row < plane.height; row += height) {
    for (size_t column = 0; column < plane.width; column += width) {
      const Box tile = {plane.row + row, column, MIN(height, plane.height - row),
                        MIN(width, plane.width - column)};
      cp_assert_same_stats(*tiles++, define(array, tile, batch.min, batch.max));
    }
  }
  return tiles;
}

void cp_case_compare(CpStatsOptions options, const void* values, const CpStats* results,
                     const CpStats* tiles) {
  const Array array = {values, options.type, options.width};
  const size_t height = MAX(options.height, 1);
  const size_t n_rows = height * MAX(options.depth, 1);
  for (size_t batch = 0; batch < MAX(options.n_batches, 1); ++batch) {
    const Box box = {batch * n_rows, 0, n_rows, options.width - options.offset};
    cp_assert_same_stats(results[batch], define_clipped(array, box, options));
    for (size_t row = 0; tiles && row < n_rows; row += height) {
      const Box plane = {box.row + row, 0, height, box.width};
      tiles = compare_tiles(options, array, plane, results[batch], tiles);
    }
  }
}

static CpStatus copy_values(void* context, size_t first, size_t count, void* values,
                            CpError* error) {
  (void)error;
  const Array* const array = context;
  const size_t size = cp_element_bytes(array->type);
  memcpy(values, (const char*)array->values + first * size, count * size);
  return CP_OK;
}

CpStats cp_case_check(CpStatsOptions options, const void* values) {
  CpStatsPlan* const plan = cp_case_plan(options);
  const size_t n_batches = MAX(options.n_batches, 1);
  const size_t count = n_batches + cp_stats_tiling(plan).count;
  CpStats* const results = cp_allocate(2 * count, sizeof *results);
  CpStats* const read = results + count;
  Array array = {values, options.type, options.width};
  CpError error;
  if (cp_stats_run(plan, values, results, results + n_batches, NULL, &error) ||
      cp_stats_run_reader(plan, (CpStatsReader){copy_values, &array}, read, read + n_batches,
                          &error)) {
    CP_FAIL_TEST("%s", error.message);
  }
  cp_case_compare(options, values, results, results + n_batches);
  for (size_t i = 0; i < count; ++i) {
    cp_assert_same_stats(read[i], results[i]);
  }
  const CpStats last = results[n_batches - 1];
  free(results);
  cp_stats_free(plan);
  return last;
}

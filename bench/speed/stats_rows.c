// The statistics of arrays that are already on the device.
#include "bench/speed/device.h"
#include "bench/speed/measure.h"
#include "collaparte/stats.h"
#include "tests/support/random.h"
#include "tests/support/require.h"

enum {
  N_RUNS = 21,
  SIDE = 16384,
  SHRINKAGE = 64,   // For --small
  PERIOD = 4194301, // The noise repeats, to be made quickly; a prime, so that no two parts match
};

typedef struct {
  const char* name;
  size_t n_batches, height, width, offset;
  double sigma;
  size_t tile_width, tile_height; // 0 asks for no tiles
} Case;

// All are about as large as the first, so their times compare as they stand.
static const Case CASES[] = {
    {"stats_ms", 1, SIDE, SIDE, 0, 0, 0, 0},
    {"stats_batch_ms", 16, 4096, 4096, 0, 0, 0, 0},
    {"stats_clip_ms", 1, SIDE, SIDE, 0, 3, 0, 0},
    {"stats_odd_ms", 1, 16381, 16383, 0, 0, 0, 0},
    {"stats_odd_offset_ms", 1, 997900, 269, 3, 0, 0, 0},
    {"stats_odd_batch_ms", 17, 3973, 3973, 0, 0, 0, 0},
    {"stats_odd_many_ms", 67600, 63, 63, 0, 0, 0, 0},
    {"stats_odd_clip_ms", 1, 16381, 16383, 5, 3, 0, 0},
    {"stats_odd_batch_clip_ms", 17, 3973, 3973, 0, 3, 0, 0},
    {"stats_odd_many_clip_ms", 67600, 63, 63, 0, 3, 0, 0},
    {"stats_odd_tiny_ms", 2218474, 11, 11, 0, 0, 0, 0},
    {"stats_odd_middling_clip_ms", 676, 630, 630, 0, 3, 0, 0},
    {"stats_odd_tiles_ms", 1, 16381, 16383, 0, 0, 9, 9},
    {"stats_odd_columns_ms", 1, 16381, 16383, 0, 0, 1, 16381},
};

typedef struct {
  CpStatsPlan* plan;
  const float* values;
  CpStats* results;
  CpStats* tiles; // After the results, or NULL
} Run;

static void run(void* context, void* stream) {
  const Run* const self = context;
  CpError error;
  cp_require(!cp_stats_run(self->plan, self->values, self->results, self->tiles, stream, &error),
             error.message);
}

static CpStatsPlan* new_plan(CpDevice device, Case shape) {
  const CpStatsOptions options = {.device = device,
                                  .width = shape.width,
                                  .height = shape.height,
                                  .n_batches = shape.n_batches,
                                  .offset = shape.offset,
                                  .sigma = shape.sigma,
                                  .tile_width = shape.tile_width,
                                  .tile_height = shape.tile_height};
  CpStatsPlan* plan = NULL;
  CpError error;
  cp_require(!cp_stats_new(&options, &plan, &error), error.message);
  return plan;
}

static size_t count_results(const CpStatsPlan* plan, Case shape) {
  return shape.n_batches + (shape.tile_width ? cp_stats_tiling(plan).count : 0);
}

static Run new_run(const CpBench* bench, Case shape, const float* values) {
  CpStatsPlan* const plan = new_plan(bench->device, shape);
  CpStats* const results = cp_device_allocate(bench, count_results(plan, shape) * sizeof *results);
  return (Run){plan, values, results, shape.tile_width ? results + shape.n_batches : NULL};
}

static float* make_noise(size_t count) {
  float* const values = cp_allocate(count, sizeof *values);
  CpRandom random = cp_random(1);
  for (size_t i = 0; i < count && i < PERIOD; ++i) {
    values[i] = (float)cp_random_normal(&random);
  }
  for (size_t i = PERIOD; i < count; ++i) {
    values[i] = values[i % PERIOD];
  }
  return values;
}

// The results must be the CPU's, and within chance of those of a unit Gaussian.
static bool is_right(Case shape, const float* values, const CpStats* results) {
  const CpBench host = {.device = {CP_DEVICE_CPU, 0}};
  Run cpu = new_run(&host, shape, values);
  run(&cpu, NULL);
  const double sd = shape.sigma > 0 ? 0.984847 : 1;
  bool all_right = true;
  for (size_t i = 0; i < count_results(cpu.plan, shape); ++i) {
    const CpStats a = results[i];
    const CpStats b = cpu.results[i];
    const double chance = 7 / sqrt(fmin((double)a.count, PERIOD));
    all_right &= a.count == b.count && a.min == b.min && a.max == b.max &&
                 fabs(a.mean - b.mean) < 1e-10 && fabs(a.sd - b.sd) < 1e-10 &&
                 fabs(a.mean) < chance && fabs(a.sd - sd) < chance;
  }
  cp_stats_free(cpu.plan);
  cp_device_free(&host, cpu.results);
  return all_right;
}

static bool measure(const CpBench* bench, Case shape, const float* values, const float* on_device) {
  Run timed = new_run(bench, shape, on_device);
  const size_t count = count_results(timed.plan, shape);
  const double time_ms = cp_device_time_ms(bench, run, &timed, N_RUNS);
  CpStats* const results = cp_allocate(count, sizeof *results);
  cp_device_copy(bench, results, timed.results, count * sizeof *results);
  const bool right = is_right(shape, values, results);
  if (right) {
    cp_print_row(time_ms, "%s", shape.name);
  } else {
    warnx("%s: the statistics are wrong", shape.name);
  }
  free(results);
  cp_device_free(bench, timed.results);
  cp_stats_free(timed.plan);
  return right;
}

bool cp_bench_stats(const CpBench* bench) {
  const size_t count = (size_t)SIDE * SIDE / (bench->small ? SHRINKAGE : 1);
  float* const values = make_noise(count);
  float* const on_device = cp_device_allocate(bench, count * sizeof *values);
  cp_device_copy(bench, on_device, values, count * sizeof *values);
  bool all_right = true;
  for (size_t i = 0; i < sizeof CASES / sizeof *CASES; ++i) {
    Case shape = CASES[i];
    if (bench->small) {
      *(shape.n_batches > shape.height ? &shape.n_batches : &shape.height) /= SHRINKAGE;
    }
    all_right &= measure(bench, shape, values, on_device);
  }
  cp_device_free(bench, on_device);
  free(values);
  return all_right;
}

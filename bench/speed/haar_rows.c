// The Haar transform of arrays that are already on the device.
#include "bench/speed/device.h"
#include "bench/speed/measure.h"
#include "collaparte/haar.h"
#include "tests/support/random.h"
#include "tests/support/require.h"

#include <string.h>

typedef struct {
  const char* name;
  const char* unit;
  size_t height, width;
  int steps;
} Row;

static const Row ROWS[] = {
    {"one", "ms", 8192, 8192, 1},
    {"all", "ms", 8192, 8192, CP_HAAR_ALL_STEPS},
    {"small", "us", 1024, 1024, CP_HAAR_ALL_STEPS},
    {"one_odd", "ms", 8193, 8191, 1},
    {"all_odd", "ms", 8193, 8191, CP_HAAR_ALL_STEPS},
    {"small_odd", "us", 1025, 1023, CP_HAAR_ALL_STEPS},
    {"all_flat", "ms", 67, 1001625, CP_HAAR_ALL_STEPS},
    {"all_narrow", "ms", 13421772, 5, CP_HAAR_ALL_STEPS},
    {"all_vector", "ms", 1, 67108863, CP_HAAR_ALL_STEPS},
};

enum {
  SHRINKING = 256, ///< Of the longer side, with --small
  MAX_SAMPLES = 8192 * 8193,
  RUNS = 21,
  SHORT_RUNS = 201, ///< For the rows in microseconds
};

typedef struct {
  float *samples, *expected, *found; ///< On the host
  float *in, *out;                   ///< On the device
} Arrays;

typedef struct {
  CpHaar* plan;
  const float* in;
  float* out;
} Work;

static CpHaar* plan_for(const CpHaarOptions* options) {
  CpHaar* plan = NULL;
  CpError error;
  cp_require(cp_haar_new(options, &plan, &error) == CP_OK, error.message);
  return plan;
}

static void run(void* context, void* stream) {
  const Work* const work = context;
  CpError error;
  cp_require(cp_haar_run(work->plan, work->in, work->out, stream, &error) == CP_OK, error.message);
}

static bool agree(const float* found, const float* expected, size_t count) {
  size_t n_wrong = 0;
  for (size_t i = 0; i < count; ++i) {
    n_wrong += !(fabsf(found[i] - expected[i]) <= 1e-5F * (1 + fabsf(expected[i])));
  }
  return n_wrong == 0;
}

/// The forward transform must match the CPU's, and the inverse must give the samples back.
static bool measure(const CpBench* bench, const Row* row, const Arrays* arrays) {
  const size_t divisor = bench->small ? SHRINKING : 1;
  CpHaarOptions options = {.width = row->width / (row->width > row->height ? divisor : 1),
                           .height = row->height / (row->width > row->height ? 1 : divisor),
                           .steps = row->steps,
                           .device = {.kind = CP_DEVICE_CPU}};
  const size_t count = options.width * options.height;
  Work on_cpu = {plan_for(&options), arrays->samples, arrays->expected};
  run(&on_cpu, NULL);
  cp_haar_free(on_cpu.plan);

  const bool is_short = strcmp(row->unit, "us") == 0;
  double times[2];
  for (int inverse = 0; inverse < 2; ++inverse) {
    options.device = bench->device;
    options.inverse = inverse;
    cp_device_copy(bench, arrays->in, inverse ? arrays->expected : arrays->samples,
                   count * sizeof(float));
    Work work = {plan_for(&options), arrays->in, arrays->out};
    times[inverse] = is_short ? 1e3 * cp_device_time_ms(bench, run, &work, SHORT_RUNS)
                              : cp_device_time_ms(bench, run, &work, RUNS);
    cp_device_copy(bench, arrays->found, arrays->out, count * sizeof(float));
    cp_haar_free(work.plan);
    if (!agree(arrays->found, inverse ? arrays->samples : arrays->expected, count)) {
      warnx("haar_%s: the %s transform is wrong", row->name, inverse ? "inverse" : "forward");
      return false;
    }
  }
  cp_print_row(fmax(times[0], times[1]), "haar_%s_%s", row->name, row->unit);
  return true;
}

bool cp_bench_haar(const CpBench* bench) {
  const size_t count = bench->small ? MAX_SAMPLES / SHRINKING : MAX_SAMPLES;
  const Arrays arrays = {cp_allocate(count, sizeof(float)), cp_allocate(count, sizeof(float)),
                         cp_allocate(count, sizeof(float)),
                         cp_device_allocate(bench, count * sizeof(float)),
                         cp_device_allocate(bench, count * sizeof(float))};
  CpRandom random = cp_random(1);
  for (size_t i = 0; i < count; ++i) {
    arrays.samples[i] = (float)cp_random_uniform(&random);
  }
  bool all_right = true;
  for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; ++i) {
    all_right &= measure(bench, &ROWS[i], &arrays);
  }
  free(arrays.samples);
  free(arrays.expected);
  free(arrays.found);
  cp_device_free(bench, arrays.in);
  cp_device_free(bench, arrays.out);
  return all_right;
}

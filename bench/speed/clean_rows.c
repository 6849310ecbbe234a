// CLEAN: 1000 iterations with five scales, on a field of points and blobs.
#include "bench/speed/device.h"
#include "bench/speed/measure.h"
#include "collaparte/clean.h"
#include "tests/arrays/clean/sky.h"
#include "tests/support/random.h"

enum {
  N_RUNS = 5,
  N_SOURCES = 400,
  N_CHECKED = 8,
  CHECKED_GAP = 37, // Pixels, so that those checked are not all neighbours
};

typedef struct {
  CpClean* plan;
  CpCleanImages images;
  CpCleanResult result;
  double loops_s[N_RUNS + 1];
  size_t n_runs;
} Trial;

static CpImage make_dirty(int width, int height, CpImage psf) {
  const CpImage dirty = cp_image(width, height);
  CpRandom random = cp_random(1);
  for (size_t i = 0; i < cp_image_count(dirty); ++i) {
    dirty.pixels[i] = (float)(0.01 * (cp_random_uniform(&random) - 0.5));
  }
  for (int i = 0; i < N_SOURCES; ++i) {
    const int x = cp_random_below(&random, width);
    const int y = cp_random_below(&random, height);
    const double sd = 2 + 6 * cp_random_uniform(&random);
    const double flux = 1 + cp_random_uniform(&random);
    if (i % 2) {
      cp_sky_add_blob(dirty, x, y, sd, 15 * flux * sd);
      continue;
    }
    const int reach = (int)fmin(60, fmin(psf.width, psf.height) / 4);
    for (int v = (int)fmax(-reach, -y); v <= reach && y + v < height; ++v) {
      for (int u = (int)fmax(-reach, -x); u <= reach && x + u < width; ++u) {
        *cp_pixel(dirty, x + u, y + v) +=
            (float)(2 * flux * *cp_pixel(psf, psf.width / 2 + u, psf.height / 2 + v));
      }
    }
  }
  return dirty;
}

static void run(void* context, void* stream) {
  Trial* const trial = context;
  CpError error;
  cp_require(cp_clean_run(trial->plan, &trial->images, stream, &trial->result, &error) == CP_OK,
             error.message);
  trial->loops_s[trial->n_runs++] = trial->result.loop_s;
}

static Trial start(const CpBench* bench, CpCleanOptions options, CpImage dirty) {
  const size_t count = cp_image_count(dirty);
  float* const memory = cp_device_allocate(bench, 4 * count * sizeof *memory);
  cp_device_copy(bench, memory + 3 * count, dirty.pixels, count * sizeof *memory);
  Trial trial = {.images = {memory + 3 * count, NULL, memory, memory + count, memory + 2 * count}};
  CpError error;
  options.device = bench->device;
  cp_require(cp_clean_new(&options, &trial.plan, &error) == CP_OK, error.message);
  return trial;
}

static void finish(const CpBench* bench, const Trial* trial) {
  cp_clean_free(trial->plan);
  cp_device_free(bench, trial->images.model);
}

/// Whether dirty = model * PSF + residual at a few pixels that hold components.
static bool adds_up(const CpBench* bench, const Trial* trial, CpImage dirty, CpImage psf) {
  const CpImage model = cp_image(dirty.width, dirty.height);
  const size_t count = cp_image_count(model);
  cp_device_copy(bench, model.pixels, trial->images.model, count * sizeof(float));
  int checked = 0;
  bool is_right = true;
  for (size_t i = 0; i < count && checked < N_CHECKED;
       i += model.pixels[i] != 0 ? CHECKED_GAP : 1) {
    if (model.pixels[i] != 0) {
      float residual = 0;
      cp_device_copy(bench, &residual, trial->images.residual + i, sizeof residual);
      const size_t width = (size_t)dirty.width;
      const double seen = cp_sky_convolved(model, psf, (int)(i % width), (int)(i / width));
      is_right &= fabs(dirty.pixels[i] - seen - residual) < 1e-5 * (1 + fabs(seen));
      ++checked;
    }
  }
  free(model.pixels);
  return is_right && checked;
}

static bool agrees_with_cpu(const CpCleanOptions* options, CpImage dirty, double flux) {
  const CpBench cpu = {.device = {CP_DEVICE_CPU, 0}};
  Trial trial = start(&cpu, *options, dirty);
  run(&trial, NULL);
  finish(&cpu, &trial);
  return fabs(trial.result.flux - flux) < 0.01 * fabs(flux);
}

static bool measure(const CpBench* bench, const char* name, int width, int height, int patch) {
  const CpImage psf = cp_sky_psf(width, height, 1);
  const CpImage dirty = make_dirty(width, height, psf);
  const CpCleanOptions options = {.width = (size_t)width,
                                  .height = (size_t)height,
                                  .psf = psf.pixels,
                                  .psf_width = (size_t)width,
                                  .psf_height = (size_t)height,
                                  .scales = {0, 2, 4, 8, 16},
                                  .n_scales = 5,
                                  .bias = 0.6,
                                  .gain = 0.1,
                                  .patch = patch,
                                  .iterations = bench->small ? 20 : 1000,
                                  .threshold = 1e-5};
  Trial trial = start(bench, options, dirty);
  const double run_ms = cp_device_time_ms(bench, run, &trial, N_RUNS);
  const bool is_right =
      trial.result.iterations == options.iterations && adds_up(bench, &trial, dirty, psf) &&
      (bench->device.kind == CP_DEVICE_CPU || agrees_with_cpu(&options, dirty, trial.result.flux));
  if (is_right) {
    cp_print_row(1e6 * cp_quantile(trial.loops_s + 1, N_RUNS, 0.5) / options.iterations,
                 "%s_iteration_us", name);
    cp_print_row(run_ms, "%s_run_ms", name);
  } else {
    warnx("%s: the result is wrong", name);
  }
  finish(bench, &trial);
  free(dirty.pixels);
  free(psf.pixels);
  return is_right;
}

bool cp_bench_clean(const CpBench* bench) {
  const int shrink = bench->small ? 8 : 1;
  return measure(bench, "clean", 3072 / shrink, 3072 / shrink, 384 / shrink) &&
         measure(bench, "clean_awkward", 3001 / shrink, 3137 / shrink, 383 / shrink) &&
         measure(bench, "clean_upright", 385 / shrink, 24512 / shrink, 384 / shrink) &&
         measure(bench, "clean_flat", 24512 / shrink, 385 / shrink, 384 / shrink) &&
         measure(bench, "clean_small_patch", 3072 / shrink, 3072 / shrink, 33);
}

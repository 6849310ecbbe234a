// A run is a series of cycles. Each smooths the residual into planes, loops on those, and then
// makes the residual afresh from the model and the whole PSF.
#include "base/error.h"
#include "gpu/arrays/clean/noise.h"

#include <float.h>

#define ROUNDING 1e-6F     // Of the first peak: what float32 transforms cannot resolve
#define NOISE_MARGIN 1.1F  // Cleaning lowers the noise a little, and that must not prolong it
#define STRETCH_WORK 1.1e9 // Pixels changed in one kernel: under 0.2 s even on a small GPU

/// What is carried from cycle to cycle.
typedef struct {
  CpCleanResult* result;
  bool has_bars; ///< Whether a mask or blanks put NaN inside the planes
  float threshold;
  float lowest_peak; ///< At the start of a cycle
  bool reached_noise;
} Run;

static CpCleanSource whole(const CpClean* plan, const float* pixels) {
  return (CpCleanSource){pixels, plan->engine->field.width, plan->engine->field.height,
                         .reading = CP_READ_VALUE};
}

/// The part of a plane where its shape lies inside the image.
static CpCleanSink plane_sink(const CpCleanField* field, int scale) {
  const int reach = field->reaches[scale];
  return (CpCleanSink){field->planes + ((ptrdiff_t)scale * field->rows + reach) * field->pitch +
                           reach,
                       field->width - 2 * reach,
                       field->height - 2 * reach,
                       field->pitch,
                       reach,
                       reach,
                       .factor = 1};
}

/// Bars each place where a shape would touch a blank or leave the mask. Tells if there may be any.
static bool bar_places(const CpClean* plan, const float* mask) {
  const CpCleanBackEnd* const back = plan->back;
  CpCleanEngine* const engine = plan->engine;
  const CpCleanField* const field = &engine->field;
  CpCleanSource barred = whole(plan, plan->dirty);
  barred.reading = CP_READ_BARRED;
  if (mask) {
    back->copy(engine, plan->spare, mask, cp_clean_pixels(plan), 1);
    barred.mask = plan->spare;
  }
  if (!back->any(engine, &barred)) {
    return false;
  }
  back->transform(engine, CP_GRID_IMAGE, &barred, plan->spectra[0]);
  for (int s = 0; s < field->n_scales; ++s) {
    CpCleanSource disc = cp_clean_centred(field->shapes[s], field->reaches[s], field->reaches[s]);
    disc.reading = CP_READ_SUPPORT;
    back->transform(engine, CP_GRID_IMAGE, &disc, plan->spectra[1]);
    CpCleanSink sink = plane_sink(field, s);
    sink.bars = true;
    back->convolve(engine, CP_GRID_IMAGE, (const float* [3]){plan->spectra[0], plan->spectra[1]},
                   &sink);
  }
  return true;
}

static void make_planes(const CpClean* plan, bool has_bars) {
  const CpCleanField* const field = &plan->engine->field;
  if (field->n_scales > 1 || field->reaches[0]) {
    const CpCleanSource residual = whole(plan, plan->residual);
    plan->back->transform(plan->engine, CP_GRID_IMAGE, &residual, plan->spectra[0]);
  }
  for (int s = 0; s < field->n_scales; ++s) {
    CpCleanSink sink = plane_sink(field, s);
    sink.keeps_bars = has_bars;
    sink.factor = sink.base_factor = plan->weights[s];
    sink.base = field->reaches[s] ? NULL : plan->residual;
    sink.base_pitch = field->width;
    const float* const spectra[3] = {sink.base ? NULL : plan->spectra[0], plan->shape_spectra[s]};
    plan->back->convolve(plan->engine, CP_GRID_IMAGE, spectra, &sink);
  }
  plan->back->scan(plan->engine);
}

/// Sets `sink.pixels` to factor × model * kernel + base_factor × base, given the model's spectrum.
static void convolve_model(const CpClean* plan, const float* kernel_spectrum, CpCleanSink sink,
                           const CpCleanResult* result) {
  sink.width = sink.pitch = sink.base_pitch = plan->engine->field.width;
  sink.height = plan->engine->field.height;
  const float* const spectra[3] = {result->iterations ? plan->spectra[1] : NULL, kernel_spectrum};
  plan->back->convolve(plan->engine, CP_GRID_WIDE, spectra, &sink);
}

static void make_residual(const CpClean* plan, CpCleanResult* result) {
  const CpCleanSource model = whole(plan, plan->engine->field.model);
  plan->back->transform(plan->engine, CP_GRID_WIDE, &model, plan->spectra[1]);
  const CpCleanSink sink = {plan->residual, .factor = (float)-plan->info.psf_peak,
                            .base = plan->dirty, .base_factor = 1};
  convolve_model(plan, plan->psf_spectrum, sink, result);
  ++result->cycles;
}

/// Loops in short stretches, between which a display gets its GPU back and progress is told.
static void loop(CpClean* plan, CpCleanStretch* stretch, CpCleanResult* result) {
  const CpCleanField* const field = &plan->engine->field;
  const int most =
      (int)fmin(1 + STRETCH_WORK / cp_clean_iteration_work(field), CP_CLEAN_MAX_STRETCH);
  do {
    stretch->limit = MIN(most, plan->options.iterations - result->iterations);
    stretch->count = 0;
    plan->back->iterate(plan->engine, stretch, plan->peaks);
    for (int i = 0; i < stretch->count; ++i) {
      const CpCleanPeak peak = plan->peaks[i];
      ++result->components[peak.scale];
      result->flux += peak.value * field->fluxes[peak.scale];
    }
    result->iterations += stretch->count;
    cp_tell_progress(plan->options.on_progress,
                     (double)result->iterations / plan->options.iterations);
  } while (stretch->count == stretch->limit && result->iterations < plan->options.iterations);
}

static bool end_with(const Run* run, CpCleanEnd end) {
  run->result->end = end;
  return false;
}

/// Tells whether another cycle should follow.
static bool run_cycle(CpClean* plan, Run* run) {
  const CpCleanOptions* const options = &plan->options;
  if (run->result->iterations == options->iterations) {
    return end_with(run, CP_CLEAN_ITERATIONS);
  }
  make_planes(plan, run->has_bars);
  // One sound step can raise a peak by about the gain. Twice that is no longer chance.
  CpCleanStretch stretch = {
      .rise = (float)(2 + 2 * options->gain), .lowest = run->lowest_peak, .peak = -1};
  plan->back->iterate(plan->engine, &stretch, plan->peaks); // With no iterations, only looks
  const float peak = stretch.peak;
  if (peak < 0 || cp_clean_diverges(&stretch)) {
    return end_with(run, peak < 0 ? CP_CLEAN_NO_ROOM : CP_CLEAN_DIVERGED);
  }
  run->lowest_peak = stretch.lowest;
  run->threshold = cp_max(run->threshold, ROUNDING * peak);
  if (peak <= run->threshold) {
    return end_with(run, CP_CLEAN_THRESHOLD);
  }
  const float noise = options->sigmas > 0 ? (float)options->sigmas * cp_clean_noise(plan) : 0;
  if (peak <= noise * (run->reached_noise ? NOISE_MARGIN : 1)) {
    return end_with(run, CP_CLEAN_NOISE);
  }
  stretch.floor = cp_max(cp_max(run->threshold, noise), plan->depth * peak);
  loop(plan, &stretch, run->result);
  make_residual(plan, run->result);
  run->reached_noise = stretch.peak <= noise;
  // A patch's own errors can make the planes diverge. Then the true residual is the judge.
  if (cp_clean_diverges(&stretch) && (plan->depth == 0 || stretch.lowest == peak)) {
    return end_with(run, CP_CLEAN_DIVERGED);
  }
  return true;
}

CpStatus cp_clean_run(CpClean* plan, const CpCleanImages* images, void* stream,
                      CpCleanResult* result, CpError* error) {
  if (!images->dirty || !images->model || !images->residual) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "CLEAN needs a dirty image, a model and a residual");
  }
  const CpCleanBackEnd* const back = plan->back;
  CpCleanEngine* const engine = plan->engine;
  const size_t count = cp_clean_pixels(plan);
  engine->stream = stream;
  engine->loop_s = 0;
  *result = (CpCleanResult){0};
  (void)back->wait(engine, NULL); // Selects the device for this thread

  back->copy(engine, plan->dirty, images->dirty, count, 1);
  back->copy(engine, plan->residual, plan->dirty, count, 1);
  back->fill(engine, engine->field.model, 0, count);
  Run run = {result, bar_places(plan, images->mask), (float)plan->options.threshold,
             .lowest_peak = FLT_MAX};
  while (run_cycle(plan, &run)) {
  }
  result->loop_s = engine->loop_s;

  back->copy(engine, images->model, engine->field.model, count, 1);
  back->copy(engine, images->residual, plan->residual, count, 1);
  if (images->restored) {
    const CpCleanSink sink = {plan->spare, .factor = 1, .base = plan->residual,
                              .base_factor = (float)(1 / plan->info.psf_peak)};
    convolve_model(plan, plan->beam_spectrum, sink, result);
    back->copy(engine, images->restored, plan->spare, count, 1);
  }
  return back->wait(engine, error);
}

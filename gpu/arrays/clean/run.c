// A run is a series of cycles. Each smooths the residual into planes, loops on those, and then
// makes the residual afresh from the model and the whole PSF.
#include "base/error.h"
#include "gpu/arrays/clean/noise.h"

#include <float.h>

#define ROUNDING 1e-6F    // Of the first peak: what float32 transforms cannot resolve
#define NOISE_MARGIN 1.1F // Cleaning lowers the noise a little, and that must not prolong it
#define BATCH_WORK 1.1e9  // Pixels changed in one kernel: under 0.2 s even on a small GPU

/// What is carried from cycle to cycle.
typedef struct {
  CpCleanResult* result;
  bool has_mask; ///< Whether a mask or blanks put NaN inside the planes
  float threshold;
  float lowest_peak; ///< At the start of a cycle
  bool reached_noise;
} Run;

static CpCleanSource whole(const CpClean* plan, const float* pixels) {
  return (CpCleanSource){pixels, plan->workspace->field.width, plan->workspace->field.height,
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

/// Masks each place where a shape would touch a blank or leave the mask. Tells if there may be any.
static bool mask_planes(const CpClean* plan, const float* mask) {
  const CpCleanBackEnd* const back_end = plan->back_end;
  CpCleanWorkspace* const workspace = plan->workspace;
  const CpCleanField* const field = &workspace->field;
  CpCleanSource masked = whole(plan, plan->dirty);
  masked.reading = CP_READ_MASKED;
  if (mask) {
    back_end->copy(workspace, plan->spare, mask, cp_clean_pixels(plan), 1);
    masked.mask = plan->spare;
  }
  if (!back_end->any(workspace, &masked)) {
    return false;
  }
  back_end->transform(workspace, CP_GRID_IMAGE, &masked, plan->spectra[0]);
  for (int s = 0; s < field->n_scales; ++s) {
    CpCleanSource disc = cp_clean_centred(field->shapes[s], field->reaches[s], field->reaches[s]);
    disc.reading = CP_READ_SUPPORT;
    back_end->transform(workspace, CP_GRID_IMAGE, &disc, plan->spectra[1]);
    CpCleanSink sink = plane_sink(field, s);
    sink.makes_mask = true;
    back_end->convolve(workspace, CP_GRID_IMAGE,
                       (const float* [3]){plan->spectra[0], plan->spectra[1]}, &sink);
  }
  return true;
}

static void make_planes(const CpClean* plan, bool has_mask) {
  const CpCleanField* const field = &plan->workspace->field;
  if (field->n_scales > 1 || field->reaches[0]) {
    const CpCleanSource residual = whole(plan, plan->residual);
    plan->back_end->transform(plan->workspace, CP_GRID_IMAGE, &residual, plan->spectra[0]);
  }
  for (int s = 0; s < field->n_scales; ++s) {
    CpCleanSink sink = plane_sink(field, s);
    sink.keeps_mask = has_mask;
    sink.factor = sink.base_factor = plan->weights[s];
    sink.base = field->reaches[s] ? NULL : plan->residual;
    sink.base_pitch = field->width;
    const float* const spectra[3] = {sink.base ? NULL : plan->spectra[0], plan->shape_spectra[s]};
    plan->back_end->convolve(plan->workspace, CP_GRID_IMAGE, spectra, &sink);
  }
  plan->back_end->scan(plan->workspace);
}

/// Sets `sink.pixels` to factor × model * kernel + base_factor × base, given the model's spectrum.
static void convolve_model(const CpClean* plan, const float* kernel_spectrum, CpCleanSink sink,
                           const CpCleanResult* result) {
  sink.width = sink.pitch = sink.base_pitch = plan->workspace->field.width;
  sink.height = plan->workspace->field.height;
  const float* const spectra[3] = {result->iterations ? plan->spectra[1] : NULL, kernel_spectrum};
  plan->back_end->convolve(plan->workspace, CP_GRID_WIDE, spectra, &sink);
}

static void make_residual(const CpClean* plan, CpCleanResult* result) {
  const CpCleanSource model = whole(plan, plan->workspace->field.model);
  plan->back_end->transform(plan->workspace, CP_GRID_WIDE, &model, plan->spectra[1]);
  const CpCleanSink sink = {plan->residual, .factor = (float)-plan->info.psf_peak,
                            .base = plan->dirty, .base_factor = 1};
  convolve_model(plan, plan->psf_spectrum, sink, result);
  ++result->cycles;
}

/// Loops in short batches, between which a display gets its GPU back and progress is told.
static void loop(CpClean* plan, CpCleanBatch* batch, CpCleanResult* result) {
  const CpCleanField* const field = &plan->workspace->field;
  const int most = (int)fmin(1 + BATCH_WORK / cp_clean_iteration_work(field), CP_CLEAN_MAX_BATCH);
  do {
    batch->limit = MIN(most, plan->options.iterations - result->iterations);
    batch->count = 0;
    plan->back_end->iterate(plan->workspace, batch, plan->peaks);
    for (int i = 0; i < batch->count; ++i) {
      const CpCleanPeak peak = plan->peaks[i];
      ++result->components[peak.scale];
      result->flux += peak.value * field->fluxes[peak.scale];
    }
    result->iterations += batch->count;
    cp_tell_progress(plan->options.on_progress,
                     (double)result->iterations / plan->options.iterations);
  } while (batch->count == batch->limit && result->iterations < plan->options.iterations);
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
  make_planes(plan, run->has_mask);
  // One sound step can raise a peak by about the gain. Twice that is no longer chance.
  CpCleanBatch batch = {
      .rise = (float)(2 + 2 * options->gain), .lowest = run->lowest_peak, .peak = -1};
  plan->back_end->iterate(plan->workspace, &batch, plan->peaks); // With no iterations, only looks
  const float peak = batch.peak;
  if (peak < 0 || cp_clean_diverges(&batch)) {
    return end_with(run, peak < 0 ? CP_CLEAN_NO_ROOM : CP_CLEAN_DIVERGED);
  }
  run->lowest_peak = batch.lowest;
  run->threshold = cp_max(run->threshold, ROUNDING * peak);
  if (peak <= run->threshold) {
    return end_with(run, CP_CLEAN_THRESHOLD);
  }
  const float noise = options->sigmas > 0 ? (float)options->sigmas * cp_clean_noise(plan) : 0;
  if (peak <= noise * (run->reached_noise ? NOISE_MARGIN : 1)) {
    return end_with(run, CP_CLEAN_NOISE);
  }
  batch.floor = cp_max(cp_max(run->threshold, noise), plan->depth * peak);
  loop(plan, &batch, run->result);
  make_residual(plan, run->result);
  run->reached_noise = batch.peak <= noise;
  // A patch's own errors can make the planes diverge. Then the true residual is the judge.
  if (cp_clean_diverges(&batch) && (plan->depth == 0 || batch.lowest == peak)) {
    return end_with(run, CP_CLEAN_DIVERGED);
  }
  return true;
}

CpStatus cp_clean_run(CpClean* plan, const CpCleanImages* images, void* stream,
                      CpCleanResult* result, CpError* error) {
  if (!images->dirty || !images->model || !images->residual) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "CLEAN needs a dirty image, a model and a residual");
  }
  const CpCleanBackEnd* const back_end = plan->back_end;
  CpCleanWorkspace* const workspace = plan->workspace;
  const size_t count = cp_clean_pixels(plan);
  workspace->stream = stream;
  workspace->loop_s = 0;
  *result = (CpCleanResult){0};
  (void)back_end->wait(workspace, NULL); // Selects the device for this thread

  back_end->copy(workspace, plan->dirty, images->dirty, count, 1);
  back_end->copy(workspace, plan->residual, plan->dirty, count, 1);
  back_end->fill(workspace, workspace->field.model, 0, count);
  Run run = {result, mask_planes(plan, images->mask), (float)plan->options.threshold,
             .lowest_peak = FLT_MAX};
  while (run_cycle(plan, &run)) {
  }
  result->loop_s = workspace->loop_s;

  back_end->copy(workspace, images->model, workspace->field.model, count, 1);
  back_end->copy(workspace, images->residual, plan->residual, count, 1);
  if (images->restored) {
    const CpCleanSink sink = {plan->spare, .factor = 1, .base = plan->residual,
                              .base_factor = (float)(1 / plan->info.psf_peak)};
    convolve_model(plan, plan->beam_spectrum, sink, result);
    back_end->copy(workspace, images->restored, plan->spare, count, 1);
  }
  return back_end->wait(workspace, error);
}

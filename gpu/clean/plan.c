// From options and a PSF to scales, sizes, spectra and cross terms.
#include "gpu/clean/plan.h"

#include "base/error.h"
#include "gpu/clean/shapes.h"
#include "gpu/module.h"

#include <stdlib.h>

/// A scale is left out if the PSF passes less of it than this share of what a one-pixel PSF would.
/// Its components would be mostly magnified noise.
#define LEAST_RESPONSE 0.5
/// With a patch, a cycle takes the peak down to twice the sidelobes left out, within these shares.
#define LEAST_DEPTH 0.2F
#define MOST_DEPTH 0.8F
/// In pixels changed: what a CPU core does while CUDA and cuFFT start, and the cost of a run's
/// transforms for each pixel of the wide grid.
#define GPU_START_WORK 4e9
#define TRANSFORM_WORK 150

enum {
  USUAL_ITERATIONS = 2000,
  DEFAULT_SCALES = 4,
  ALIGNMENT_FLOATS = 64,
};

/// What is needed only while a plan is made.
typedef struct {
  CpCleanSource psf;  ///< In host memory, with a peak of 1
  int beam_x, beam_y; ///< The beam's reach
  CpCleanEngine sizes;
  float* upload;                             ///< Room for the PSF or the beam
  float* cross_spectra[CP_CLEAN_MAX_SCALES]; ///< Of the shapes; NULL for a point
} Draft;

CpCleanOptions cp_clean_defaults(void) {
  return (CpCleanOptions){.bias = 0.6, .gain = 0.1, .iterations = 10000, .sigmas = 4};
}

static CpStatus check_scales(const CpCleanOptions* options, CpError* error) {
  if (options->n_scales < 0 || options->n_scales > CP_CLEAN_MAX_SCALES) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "at most %d scales can be used", CP_CLEAN_MAX_SCALES);
  }
  for (int s = 0; s < options->n_scales; ++s) {
    const double radius = options->scales[s];
    if (!(radius >= 0 && radius <= CP_CLEAN_MAX_RADIUS)) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "a scale is a radius of 0 to %d pixels, not %g",
                     CP_CLEAN_MAX_RADIUS, radius);
    }
    const int side = 2 * cp_clean_shape_reach(radius) + 1;
    if ((size_t)side > options->width || (size_t)side > options->height) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "scale %g is %d pixels across, more than the image",
                     radius, side);
    }
    if (options->patch && side > options->patch) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "scale %g needs a patch of at least %d", radius, side);
    }
  }
  return CP_OK;
}

static CpStatus check(const CpCleanOptions* options, CpError* error) {
  const size_t sides[] = {options->width, options->height, options->psf_width, options->psf_height};
  for (int i = 0; i < 4; ++i) {
    if (!sides[i] || !options->psf) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "CLEAN needs an image and a PSF that are not empty");
    }
    if (sides[i] > CP_CLEAN_MAX_SIDE) {
      return CP_FAIL(error, CP_ERR_LIMIT, "CLEAN takes sides of up to %d pixels, not %zu",
                     CP_CLEAN_MAX_SIDE, sides[i]);
    }
  }
  if (!(options->gain > 0 && options->gain <= 1 && options->bias >= 0 && options->bias < 1)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "the gain must be above 0 and at most 1, and the bias from 0 to below 1");
  }
  if (!(options->threshold >= 0 && options->sigmas >= 0) || options->iterations < 0 ||
      options->patch < 0) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "the threshold, sigmas, iterations and patch cannot be negative");
  }
  return check_scales(options, error);
}

/// Puts the origin at the largest magnitude (of equals, the most central), and divides by it.
static float normalise(float* pixels, CpCleanSource* psf) {
  float peak = 0;
  int distance = 0;
  for (int y = 0; y < psf->height; ++y) {
    for (int x = 0; x < psf->width; ++x) {
      const float value = cp_clean_read(psf, x, y);
      if (fabsf(value) < fabsf(peak)) {
        continue;
      }
      const int away = abs(x - psf->width / 2) + abs(y - psf->height / 2);
      if (fabsf(value) > fabsf(peak) || away < distance) {
        peak = value, distance = away, psf->origin_x = x, psf->origin_y = y;
      }
    }
  }
#pragma omp parallel for
  for (int y = 0; y < psf->height; ++y) {
    for (int x = 0; x < psf->width; ++x) {
      pixels[(ptrdiff_t)y * psf->width + x] = cp_clean_read(psf, x, y) / peak;
    }
  }
  return peak;
}

/// By default a point, then radii that double from twice the beam, while they fit with ease.
static void choose_scales(CpClean* plan) {
  const CpCleanOptions* const options = &plan->options;
  CpCleanInfo* const info = &plan->info;
  if (options->n_scales) {
    memcpy(info->scales, options->scales, sizeof info->scales);
    info->n_scales = options->n_scales;
    return;
  }
  const double room = fmin(fmin((double)options->width, (double)options->height) / 8,
                           options->patch ? options->patch / 4.0 : INFINITY);
  double radius = fmax(2, round(2 * sqrt(info->beam.major * info->beam.minor)));
  for (info->n_scales = 1;
       info->n_scales < DEFAULT_SCALES && radius <= fmin(room, CP_CLEAN_MAX_RADIUS);) {
    info->scales[info->n_scales++] = radius;
    radius *= 2;
  }
}

static int round_up(int size, int step) {
  return (size + step - 1) / step * step;
}

/// The next multiple of 16 with no prime factor above 7.
static int fast_size(int least) {
  for (int size = round_up(least, 16);; size += 16) {
    int rest = size;
    for (int factor = 2; factor <= 7; ++factor) {
      while (rest % factor == 0) {
        rest /= factor;
      }
    }
    if (rest == 1) {
      return size;
    }
  }
}

/// The sizes along x or y.
typedef struct {
  int cross, centre; ///< The length of a cross term, and its centre
  int beam;          ///< The beam's reach
  int grids[CP_N_GRIDS];
  bool is_cut; ///< By the patch
} Axis;

static Axis measure_axis(const CpClean* plan, int image, int psf, int origin, int shape_reach) {
  const int patch = plan->options.patch;
  const int spread = 2 * shape_reach; // What two shapes add to either side of the PSF
  const int whole_before = cp_least(origin + spread, image - 1);
  const int whole_after = cp_least(psf - 1 - origin + spread, image - 1);
  const int before = patch ? cp_least(whole_before, patch / 2) : whole_before;
  const int after = patch ? cp_least(whole_after, (patch - 1) / 2) : whole_after;
  const int psf_reach = cp_most(origin, psf - 1 - origin);
  const int beam = (int)fmin(cp_clean_beam_reach(plan->info.beam), image - 1);
  const int cross_reach = cp_most(before, after);
  return (Axis){
      .cross = before + 1 + after,
      .centre = before,
      .beam = beam,
      .grids = {[CP_GRID_IMAGE] = fast_size(image),
                [CP_GRID_WIDE] = fast_size(image + cp_most(cp_least(psf_reach, image - 1), beam)),
                [CP_GRID_CROSS] = fast_size(2 * cp_least(psf_reach, cross_reach + spread) + 1 +
                                            2 * spread * (psf_reach < cross_reach + spread))},
      .is_cut = before < whole_before || after < whole_after,
  };
}

static float largest_outside_patch(const CpCleanSource* psf, int patch) {
  float largest = 0;
#pragma omp parallel for reduction(max : largest)
  for (int y = 0; y < psf->height; ++y) {
    for (int x = 0; x < psf->width; ++x) {
      if (2 * cp_most(abs(x - psf->origin_x), abs(y - psf->origin_y)) >= patch) {
        largest = cp_max(largest, fabsf(psf->pixels[(ptrdiff_t)y * psf->width + x]));
      }
    }
  }
  return largest;
}

static CpStatus measure(CpClean* plan, Draft* draft, CpError* error) {
  const CpCleanSource* const psf = &draft->psf;
  CpCleanField* const field = &draft->sizes.field;
  field->n_scales = plan->info.n_scales;
  field->width = (int)plan->options.width;
  field->height = (int)plan->options.height;
  field->pitch = round_up(field->width, CP_CLEAN_PITCH_STEP);
  field->rows = round_up(field->height, CP_CLEAN_ROWS_STEP);
  if ((double)field->n_scales * field->pitch * field->rows > INT32_MAX) {
    return CP_FAIL(error, CP_ERR_LIMIT, "%d scales of %d by %d pixels pass the limit of 2^31",
                   field->n_scales, field->width, field->height);
  }
  int reach = 0;
  for (int s = 0; s < field->n_scales; ++s) {
    field->reaches[s] = cp_clean_shape_reach(plan->info.scales[s]);
    reach = cp_most(reach, field->reaches[s]);
  }
  const Axis x = measure_axis(plan, field->width, psf->width, psf->origin_x, reach);
  const Axis y = measure_axis(plan, field->height, psf->height, psf->origin_y, reach);
  field->cross_width = x.cross, field->cross_x = x.centre, draft->beam_x = x.beam;
  field->cross_height = y.cross, field->cross_y = y.centre, draft->beam_y = y.beam;
  for (int grid = 0; grid < CP_N_GRIDS; ++grid) {
    draft->sizes.grids[grid] = (CpCleanGrid){x.grids[grid], y.grids[grid]};
  }
  if (x.is_cut || y.is_cut) {
    plan->depth =
        cp_clamp(2 * largest_outside_patch(psf, plan->options.patch), LEAST_DEPTH, MOST_DEPTH);
  }
  return CP_OK;
}

typedef struct {
  float* memory; ///< NULL while the size is being found
  size_t used;
} Arena;

static float* take(Arena* arena, size_t count) {
  float* const part = arena->memory ? arena->memory + arena->used : NULL;
  arena->used += (count + ALIGNMENT_FLOATS - 1) / ALIGNMENT_FLOATS * ALIGNMENT_FLOATS;
  return part;
}

static size_t area(int width, int height) {
  return (size_t)width * (size_t)height;
}

static size_t largest_upload(const Draft* draft, size_t other) {
  const size_t beam = area(2 * draft->beam_x + 1, 2 * draft->beam_y + 1);
  return beam > other ? beam : other;
}

/// Shares out one block of memory, and returns its size in bytes.
static size_t lay_out(CpClean* plan, Draft* draft, CpCleanEngine* engine, Arena arena) {
  CpCleanField* const field = &engine->field;
  const int n = field->n_scales;
  size_t spectra[CP_N_GRIDS];
  size_t largest = 0;
  for (int grid = 0; grid < CP_N_GRIDS; ++grid) {
    spectra[grid] = cp_clean_spectrum_floats(engine->grids[grid]);
    largest = spectra[grid] > largest ? spectra[grid] : largest;
  }
  field->planes = take(&arena, area(field->pitch, n * field->rows));
  field->cross = take(&arena, area(field->cross_width, n * (n + 1) / 2 * field->cross_height));
  field->model = take(&arena, cp_clean_pixels(plan));
  plan->dirty = take(&arena, cp_clean_pixels(plan));
  plan->residual = take(&arena, cp_clean_pixels(plan));
  plan->spare = take(&arena, cp_clean_pixels(plan));
  plan->psf_spectrum = take(&arena, spectra[CP_GRID_WIDE]);
  plan->beam_spectrum = take(&arena, spectra[CP_GRID_WIDE]);
  draft->upload = take(&arena, largest_upload(draft, area(draft->psf.width, draft->psf.height)));
  for (int i = 0; i < 2; ++i) {
    engine->scratch[i] = take(&arena, largest);
    plan->spectra[i] = take(&arena, largest);
  }
  for (int s = 0; s < n; ++s) {
    const int side = 2 * field->reaches[s] + 1;
    field->shapes[s] = take(&arena, area(side, side));
    plan->shape_spectra[s] = side > 1 ? take(&arena, spectra[CP_GRID_IMAGE]) : NULL;
    draft->cross_spectra[s] = side > 1 ? take(&arena, spectra[CP_GRID_CROSS]) : NULL;
  }
  return arena.used * sizeof(float);
}

static CpStatus open_on(CpClean* plan, Draft* draft, CpDevice device, CpError* error) {
  plan->info.device = device;
  plan->back = device.kind == CP_DEVICE_GPU ? cp_module_find(device.index, "cp_cuda_clean", error)
                                            : &cp_cpu_clean;
  if (!plan->back) {
    return CP_ERR_DEVICE;
  }
  void* memory = NULL;
  const size_t bytes = lay_out(plan, draft, &draft->sizes, (Arena){0});
  const CpStatus status =
      plan->back->open(device.index, &draft->sizes, bytes, &plan->engine, &memory, error);
  if (status == CP_OK) {
    lay_out(plan, draft, plan->engine, (Arena){memory, 0});
  }
  return status;
}

static CpStatus open_engine(CpClean* plan, Draft* draft, CpError* error) {
  if (plan->options.device.kind != CP_DEVICE_AUTO) {
    return open_on(plan, draft, plan->options.device, error);
  }
  const double work =
      cp_clean_iteration_work(&draft->sizes.field) *
          cp_least(plan->options.iterations, USUAL_ITERATIONS) +
      TRANSFORM_WORK * (double)cp_clean_spectrum_floats(draft->sizes.grids[CP_GRID_WIDE]);
  if (work > GPU_START_WORK && open_on(plan, draft, (CpDevice){CP_DEVICE_GPU, 0}, NULL) == CP_OK) {
    return CP_OK;
  }
  return open_on(plan, draft, (CpDevice){CP_DEVICE_CPU, 0}, error);
}

/// Draws the beam and the shapes, and transforms them. `powers` gets each shape's sum of squares.
static CpStatus transform_shapes(CpClean* plan, const Draft* draft, double* powers,
                                 CpError* error) {
  const CpCleanBackEnd* const back = plan->back;
  CpCleanEngine* const engine = plan->engine;
  float* const drawing =
      malloc(largest_upload(draft, area(2 * CP_CLEAN_MAX_RADIUS, 2 * CP_CLEAN_MAX_RADIUS)) *
             sizeof *drawing);
  if (!drawing) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the restoring beam");
  }
  const CpCleanSource beam = cp_clean_centred(draft->upload, draft->beam_x, draft->beam_y);
  cp_clean_beam_draw(plan->info.beam, draft->beam_x, draft->beam_y, drawing);
  back->copy(engine, draft->upload, drawing, area(beam.width, beam.height), 1);
  back->transform(engine, CP_GRID_WIDE, &beam, plan->beam_spectrum);
  CpStatus status = back->wait(engine, error);
  for (int s = 0; s < engine->field.n_scales && status == CP_OK; ++s) {
    const int reach = engine->field.reaches[s];
    const CpCleanSource shape = cp_clean_centred(engine->field.shapes[s], reach, reach);
    powers[s] = cp_clean_shape_draw(plan->info.scales[s], drawing);
    back->copy(engine, (float*)shape.pixels, drawing, area(shape.width, shape.height), 1);
    if (reach) {
      back->transform(engine, CP_GRID_IMAGE, &shape, plan->shape_spectra[s]);
      back->transform(engine, CP_GRID_CROSS, &shape, draft->cross_spectra[s]);
    }
    status = back->wait(engine, error);
  }
  free(drawing);
  return status;
}

static void make_cross_term(const CpClean* plan, const Draft* draft, int s, int t) {
  const CpCleanField* const field = &plan->engine->field;
  const CpCleanSink sink = {(float*)cp_clean_cross(field, s, t),
                            field->cross_width,
                            field->cross_height,
                            field->cross_width,
                            -field->cross_x,
                            -field->cross_y,
                            .factor = 1};
  const float* const spectra[] = {plan->spectra[0], draft->cross_spectra[s],
                                  draft->cross_spectra[t]};
  plan->back->convolve(plan->engine, CP_GRID_CROSS, spectra, &sink);
}

/// Makes the cross terms of the scales worth keeping. `responses` gets the centres of their own.
static CpStatus make_cross_terms(CpClean* plan, Draft* draft, const double* powers,
                                 float* responses, CpError* error) {
  const CpCleanBackEnd* const back = plan->back;
  CpCleanField* const field = &plan->engine->field;
  CpCleanSource psf = draft->psf;
  psf.pixels = draft->upload;
  back->copy(plan->engine, draft->upload, draft->psf.pixels, area(psf.width, psf.height), 1);
  back->transform(plan->engine, CP_GRID_WIDE, &psf, plan->psf_spectrum);
  back->transform(plan->engine, CP_GRID_CROSS, &psf, plan->spectra[0]);
  int kept = 0;
  for (int s = 0; s < field->n_scales; ++s) {
    plan->info.scales[kept] = plan->info.scales[s];
    plan->shape_spectra[kept] = plan->shape_spectra[s];
    draft->cross_spectra[kept] = draft->cross_spectra[s];
    field->shapes[kept] = field->shapes[s];
    field->reaches[kept] = field->reaches[s];
    for (int t = 0; t <= kept; ++t) {
      make_cross_term(plan, draft, kept, t);
    }
    const size_t centre = area(field->cross_width, field->cross_y) + (size_t)field->cross_x;
    back->copy(plan->engine, &responses[kept], cp_clean_cross(field, kept, kept) + centre, 1, 1);
    const CpStatus status = back->wait(plan->engine, error);
    if (status != CP_OK) {
      return status;
    }
    kept += responses[kept] > LEAST_RESPONSE * powers[s];
  }
  plan->info.n_scales = field->n_scales = kept;
  return kept ? CP_OK
              : CP_FAIL(error, CP_ERR_ARGUMENT, "the PSF hides all these scales; add smaller ones");
}

/// A value v at scale s scores bias × v² / response, so its plane holds the root of that.
static void weigh_scales(CpClean* plan, const float* responses) {
  CpCleanField* const field = &plan->engine->field;
  double largest = 1;
  for (int s = 0; s < field->n_scales; ++s) {
    largest = fmax(largest, plan->info.scales[s]);
  }
  for (int s = 0; s < field->n_scales; ++s) {
    const double bias = 1 - plan->options.bias * plan->info.scales[s] / largest;
    plan->weights[s] = (float)sqrt(bias / responses[s]);
  }
  for (int s = 0; s < field->n_scales; ++s) {
    const double share = plan->options.gain / (plan->weights[s] * responses[s]);
    field->fluxes[s] = (float)(share / plan->info.psf_peak);
    for (int t = 0; t < field->n_scales; ++t) {
      field->steps[s][t] = (float)(share * plan->weights[t]);
    }
  }
}

static CpStatus fetch_psf(const CpCleanOptions* options, float* pixels, CpError* error) {
  const CpCleanBackEnd* const back =
      options->device.kind == CP_DEVICE_GPU
          ? cp_module_find(options->device.index, "cp_cuda_clean", error)
          : &cp_cpu_clean;
  return back ? back->fetch(options->device.index, pixels, options->psf,
                            options->psf_width * options->psf_height * sizeof *pixels, error)
              : CP_ERR_DEVICE;
}

static CpStatus prepare(CpClean* plan, float* psf, CpError* error) {
  Draft draft = {
      .psf = {psf, (int)plan->options.psf_width, (int)plan->options.psf_height, .is_kernel = true}};
  plan->info.psf_peak = normalise(psf, &draft.psf);
  if (plan->info.psf_peak == 0) {
    return CP_FAIL(error, CP_ERR_FORMAT, "the PSF holds nothing but zeros and blanks");
  }
  plan->info.beam = cp_clean_beam_fit(&draft.psf);
  choose_scales(plan);
  double powers[CP_CLEAN_MAX_SCALES] = {0};
  float responses[CP_CLEAN_MAX_SCALES] = {0};
  CpStatus status = measure(plan, &draft, error);
  status = status ? status : open_engine(plan, &draft, error);
  status = status ? status : transform_shapes(plan, &draft, powers, error);
  status = status ? status : make_cross_terms(plan, &draft, powers, responses, error);
  if (status != CP_OK) {
    return status;
  }
  weigh_scales(plan, responses);
  // These bytes make NaN. It stays in the padding, and in the border where a shape does not fit.
  const CpCleanField* const field = &plan->engine->field;
  plan->back->fill(plan->engine, field->planes, 0xFF,
                   area(field->pitch, field->n_scales * field->rows));
  return plan->back->wait(plan->engine, error);
}

CpStatus cp_clean_new(const CpCleanOptions* options, CpClean** plan, CpError* error) {
  *plan = NULL;
  CpStatus status = check(options, error);
  if (status != CP_OK) {
    return status;
  }
  CpClean* const made = calloc(1, sizeof *made);
  float* const psf = malloc(options->psf_width * options->psf_height * sizeof *psf);
  if (made && psf) {
    made->options = *options;
    status = fetch_psf(options, psf, error);
    status = status ? status : prepare(made, psf, error);
  } else {
    status = CP_FAIL(error, CP_ERR_MEMORY, "out of memory for a copy of the PSF");
  }
  free(psf);
  if (status == CP_OK) {
    *plan = made;
  } else {
    cp_clean_free(made);
  }
  return status;
}

void cp_clean_free(CpClean* plan) {
  if (plan && plan->engine) {
    plan->back->close(plan->engine);
  }
  free(plan);
}

const CpCleanInfo* cp_clean_info(const CpClean* plan) {
  return &plan->info;
}

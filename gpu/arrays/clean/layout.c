// The sizes of a plan's planes, cross terms and grids, and their places in memory.
#include "base/error.h"
#include "gpu/arrays/clean/psf.h"
#include "gpu/arrays/clean/setup.h"
#include "gpu/arrays/clean/shapes.h"

/// A cycle takes the peak down to twice the sidelobes that the patch leaves out, within these
/// shares. A deeper one would save transforms, but leave the CPU more tiles to update.
#define LEAST_DEPTH 0.4F
#define MOST_DEPTH 0.8F

enum {
  ALIGNMENT_FLOATS = 64
};

/// The next multiple of 16 with no prime factor above 7.
static int fast_size(int least) {
  for (int size = roundup(least, 16);; size += 16) {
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
  const int whole_before = MIN(origin + spread, image - 1);
  const int whole_after = MIN(psf - 1 - origin + spread, image - 1);
  const int before = patch ? MIN(whole_before, patch / 2) : whole_before;
  const int after = patch ? MIN(whole_after, (patch - 1) / 2) : whole_after;
  const int psf_reach = MAX(origin, psf - 1 - origin);
  const int beam = (int)fmin(cp_clean_beam_reach(plan->info.beam), image - 1);
  const int wide_reach = MAX(MIN(psf_reach, image - 1), beam);
  // The cross grid holds all of the PSF with its spread, or else all that can reach a cross term.
  const int needed_reach = MAX(before, after) + spread;
  const int cross_reach = psf_reach < needed_reach ? psf_reach + spread : needed_reach;
  return (Axis){
      .cross = before + 1 + after,
      .centre = before,
      .beam = beam,
      .grids = {[CP_GRID_IMAGE] = fast_size(image),
                [CP_GRID_WIDE] = fast_size(image + wide_reach),
                [CP_GRID_CROSS] = fast_size(2 * cross_reach + 1)},
      .is_cut = before < whole_before || after < whole_after,
  };
}

CpStatus cp_clean_measure(CpClean* plan, CpCleanSetup* setup, CpError* error) {
  const CpCleanSource* const psf = &setup->psf;
  CpCleanField* const field = &setup->sizes.field;
  field->n_scales = plan->info.n_scales;
  field->width = (int)plan->options.width;
  field->height = (int)plan->options.height;
  field->pitch = roundup(field->width, CP_CLEAN_PITCH_STEP);
  field->rows = roundup(field->height, CP_CLEAN_ROWS_STEP);
  if ((double)field->n_scales * field->pitch * field->rows > INT32_MAX) {
    return CP_FAIL(error, CP_ERR_LIMIT, "%d scales of %d by %d pixels pass the limit of 2^31",
                   field->n_scales, field->width, field->height);
  }
  int reach = 0;
  for (int s = 0; s < field->n_scales; ++s) {
    field->reaches[s] = cp_clean_shape_reach(plan->info.scales[s]);
    reach = MAX(reach, field->reaches[s]);
  }
  const Axis x = measure_axis(plan, field->width, psf->width, psf->origin_x, reach);
  const Axis y = measure_axis(plan, field->height, psf->height, psf->origin_y, reach);
  field->cross_width = x.cross, field->cross_x = x.centre, setup->beam_x = x.beam;
  field->cross_height = y.cross, field->cross_y = y.centre, setup->beam_y = y.beam;
  for (int grid = 0; grid < CP_N_GRIDS; ++grid) {
    setup->sizes.grids[grid] = (CpCleanGrid){x.grids[grid], y.grids[grid]};
  }
  setup->sizes.is_cut = x.is_cut || y.is_cut;
  if (setup->sizes.is_cut) {
    plan->depth =
        cp_clamp(2 * cp_clean_psf_beyond(psf, plan->options.patch), LEAST_DEPTH, MOST_DEPTH);
  }
  return CP_OK;
}

typedef struct {
  float* memory; ///< NULL while the size is being found
  size_t used;
} Arena;

static float* take(Arena* arena, size_t count) {
  float* const part = arena->memory ? arena->memory + arena->used : NULL;
  arena->used += roundup(count, (size_t)ALIGNMENT_FLOATS);
  return part;
}

size_t cp_clean_lay_out(CpClean* plan, CpCleanSetup* setup, CpCleanWorkspace* workspace,
                        void* memory) {
  Arena arena = {memory, 0};
  CpCleanField* const field = &workspace->field;
  const int n = field->n_scales;
  size_t spectra[CP_N_GRIDS];
  size_t largest = 0;
  for (int grid = 0; grid < CP_N_GRIDS; ++grid) {
    spectra[grid] = cp_clean_spectrum_floats(workspace->grids[grid]);
    largest = MAX(largest, spectra[grid]);
  }
  field->planes = take(&arena, cp_clean_area(field->pitch, n * field->rows));
  field->cross =
      take(&arena, cp_clean_area(field->cross_width, n * (n + 1) / 2 * field->cross_height));
  field->model = take(&arena, cp_clean_pixels(plan));
  plan->dirty = take(&arena, cp_clean_pixels(plan));
  plan->residual = take(&arena, cp_clean_pixels(plan));
  plan->spare = take(&arena, cp_clean_pixels(plan));
  plan->psf_spectrum = take(&arena, spectra[CP_GRID_WIDE]);
  plan->beam_spectrum = take(&arena, spectra[CP_GRID_WIDE]);
  setup->upload = take(
      &arena, MAX(cp_clean_beam_area(setup), cp_clean_area(setup->psf.width, setup->psf.height)));
  for (int i = 0; i < 2; ++i) {
    workspace->scratch[i] = take(&arena, largest);
    plan->spectra[i] = take(&arena, largest);
  }
  for (int s = 0; s < n; ++s) {
    const int side = 2 * field->reaches[s] + 1;
    field->shapes[s] = take(&arena, cp_clean_area(side, side));
    plan->shape_spectra[s] = side > 1 ? take(&arena, spectra[CP_GRID_IMAGE]) : NULL;
    setup->cross_spectra[s] = side > 1 ? take(&arena, spectra[CP_GRID_CROSS]) : NULL;
  }
  return arena.used * sizeof(float);
}

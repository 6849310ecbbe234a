// The options: their defaults, their checks, and the scales and patch when none are given.
#include "base/error.h"
#include "gpu/arrays/clean/psf.h"
#include "gpu/arrays/clean/setup.h"
#include "gpu/arrays/clean/shapes.h"

/// The largest sidelobe that a chosen patch may leave out.
#define MAX_CUT_SIDELOBE 0.1F

enum {
  RADII_IN_IMAGE = 6, // At least, across its shorter side: a larger scale leaves a wide border
  RADII_IN_PATCH = 4, // So that the patch holds a cross term of two such shapes
  RADII_IN_CHOSEN_PATCH = 8, // And the bowl around that, where the shortest baselines are missing
};

CpCleanOptions cp_clean_defaults(void) {
  return (CpCleanOptions){
      .bias = 0.6, .gain = 0.1, .patch = CP_CLEAN_AUTO_PATCH, .iterations = 100000, .sigmas = 3};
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
    if (options->patch > 0 && side > options->patch) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "scale %g needs a patch of at least %d", radius, side);
    }
  }
  return CP_OK;
}

CpStatus cp_clean_check(const CpCleanOptions* options, CpError* error) {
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
      options->patch < CP_CLEAN_AUTO_PATCH) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "the threshold, sigmas, iterations and patch cannot be negative");
  }
  return check_scales(options, error);
}

/// By default a point, then radii that double from twice the beam, while they fit with ease.
void cp_clean_choose_scales(CpClean* plan) {
  const CpCleanOptions* const options = &plan->options;
  CpCleanInfo* const info = &plan->info;
  if (options->n_scales) {
    memcpy(info->scales, options->scales, sizeof info->scales);
    info->n_scales = options->n_scales;
    return;
  }
  const double room = fmin((double)MIN(options->width, options->height) / RADII_IN_IMAGE,
                           options->patch > 0 ? (double)options->patch / RADII_IN_PATCH : INFINITY);
  double radius = fmax(2, round(2 * sqrt(info->beam.major * info->beam.minor)));
  for (info->n_scales = 1;
       info->n_scales < CP_CLEAN_MAX_SCALES && radius <= fmin(room, CP_CLEAN_MAX_RADIUS);) {
    info->scales[info->n_scales++] = radius;
    radius *= 2;
  }
}

void cp_clean_choose_patch(CpClean* plan, const CpCleanSource* psf) {
  if (plan->options.patch != CP_CLEAN_AUTO_PATCH || plan->options.n_scales) {
    plan->options.patch = MAX(plan->options.patch, 0);
    return;
  }
  const double radius = fmax(2 * plan->info.beam.major, plan->info.scales[plan->info.n_scales - 1]);
  int patch = (int)ceil(RADII_IN_CHOSEN_PATCH * fmin(radius, CP_CLEAN_MAX_SIDE));
  while (cp_clean_psf_beyond(psf, patch) > MAX_CUT_SIDELOBE) {
    patch *= 2;
  }
  plan->options.patch = patch;
}

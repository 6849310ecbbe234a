// CLEAN's plan: its settled options, and the spectra and images that its runs use.
#ifndef COLLAPARTE_GPU_ARRAYS_CLEAN_PLAN_H
#define COLLAPARTE_GPU_ARRAYS_CLEAN_PLAN_H

#include "gpu/arrays/clean/back_end.h"

enum {
  CP_CLEAN_NOISE_SAMPLES = 8191 ///< They give the noise to 1.3%
};

struct CpClean {
  CpCleanOptions options;
  CpCleanInfo info;
  const CpCleanBackEnd* back_end;
  CpCleanWorkspace* workspace;

  float weights[CP_CLEAN_MAX_SCALES]; ///< Of the planes
  float depth; ///< The share of its first peak at which a cycle ends; 0 with the whole PSF

  // In the workspace's memory
  float *dirty, *residual;
  float* spare;                              ///< The mask, and later the restored image
  float *psf_spectrum, *beam_spectrum;       ///< On the wide grid
  float* shape_spectra[CP_CLEAN_MAX_SCALES]; ///< On the image's grid; NULL for a point
  float* spectra[2];                         ///< For passing use, on any grid

  CpCleanPeak peaks[CP_CLEAN_MAX_BATCH];
  float samples[4][CP_CLEAN_NOISE_SAMPLES]; ///< Of the dirty image, and three of the residual
};

static inline size_t cp_clean_pixels(const CpClean* plan) {
  return plan->options.width * plan->options.height;
}

static inline CpCleanSource cp_clean_centred(const float* pixels, int reach_x, int reach_y) {
  return (CpCleanSource){pixels,  2 * reach_x + 1, 2 * reach_y + 1,
                         reach_x, reach_y,         .is_kernel = true};
}

#endif

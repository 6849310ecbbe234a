// Passes over a whole PSF in host memory.
#ifndef COLLAPARTE_GPU_ARRAYS_CLEAN_PSF_H
#define COLLAPARTE_GPU_ARRAYS_CLEAN_PSF_H

#include "gpu/arrays/clean/formulas.h"

/// Puts the origin at the largest magnitude (of equals, the most central), and divides by that
/// value, which it returns. A lobe that wraps round the edges is rolled to the middle.
/// `pixels` are the PSF's own.
float cp_clean_psf_normalise(float* pixels, CpCleanSource* psf);

/// The largest magnitude outside a square of side `patch` about the origin.
float cp_clean_psf_beyond(const CpCleanSource* psf, int patch);

#endif

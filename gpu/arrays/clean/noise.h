// The noise of the residual, at which a run ends.
#ifndef COLLAPARTE_GPU_ARRAYS_CLEAN_NOISE_H
#define COLLAPARTE_GPU_ARRAYS_CLEAN_NOISE_H

#include "gpu/arrays/clean/plan.h"

/// From the median absolute deviation of pixels all over the residual, which sources hardly move.
float cp_clean_noise(CpClean* plan);

#endif

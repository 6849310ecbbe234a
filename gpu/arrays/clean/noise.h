// The noise of the residual, at which a run ends.
#ifndef COLLAPARTE_GPU_ARRAYS_CLEAN_NOISE_H
#define COLLAPARTE_GPU_ARRAYS_CLEAN_NOISE_H

#include "gpu/arrays/clean/plan.h"

/// From the median second difference of pixels all over the residual. Compact sources hardly move a
/// median, and smooth ones hardly move the differences, even if they fill the image.
float cp_clean_noise(CpClean* plan);

#endif

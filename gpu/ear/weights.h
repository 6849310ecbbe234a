// The ear's weights, which training/train.py makes.
#ifndef COLLAPARTE_GPU_EAR_WEIGHTS_H
#define COLLAPARTE_GPU_EAR_WEIGHTS_H

#include "gpu/ear/layout.h"

extern const CpEarWeights cp_ear_weights;

#endif

// The pitch network's weights, which training/train.py makes.
#ifndef COLLAPARTE_GPU_PITCH_NET_WEIGHTS_H
#define COLLAPARTE_GPU_PITCH_NET_WEIGHTS_H

#include "gpu/pitch_net/layout.h"

extern const CpNetWeights cp_net_weights;

#endif

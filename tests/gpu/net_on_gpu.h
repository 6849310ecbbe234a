// Runs the pitch network alone on the first GPU.
#ifndef COLLAPARTE_TESTS_GPU_NET_ON_GPU_H
#define COLLAPARTE_TESTS_GPU_NET_ON_GPU_H

#include "gpu/pitch_net/layout.h"

/// Hears `n_hops` in launches of at most `launch_hops`. Returns CUDA's error code.
#ifdef __cplusplus
extern "C"
#endif
    int
    cp_net_on_gpu(const CpNetWeights* weights, const float* samples, int n_hops, int launch_hops,
                  CpPitchEvidence* heard);

#endif

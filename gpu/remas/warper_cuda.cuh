// The warper on a GPU. Its state stays there, and a hop is one launch.
#ifndef COLLAPARTE_GPU_REMAS_WARPER_CUDA_CUH
#define COLLAPARTE_GPU_REMAS_WARPER_CUDA_CUH

#include "gpu/remas/warper.h"

CpStatus cp_cuda_warper_new(const CpWarperPlan* plan, int index, CpWarper** warper, CpError* error);

#endif

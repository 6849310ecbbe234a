// The tracker on a GPU. Its state stays there, and a hop is one launch of a graph.
#ifndef COLLAPARTE_GPU_TRACKER_TRACKER_CUDA_CUH
#define COLLAPARTE_GPU_TRACKER_TRACKER_CUDA_CUH

#include "gpu/tracker/tracker.h"

CpStatus cp_cuda_tracker_new(const CpTrackerPlan* plan, int index, CpTracker** tracker,
                             CpError* error);

#endif

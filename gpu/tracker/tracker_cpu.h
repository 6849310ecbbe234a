// The tracker on one CPU core.
#ifndef COLLAPARTE_GPU_TRACKER_TRACKER_CPU_H
#define COLLAPARTE_GPU_TRACKER_TRACKER_CPU_H

#include "gpu/tracker/tracker.h"

CpStatus cp_cpu_tracker_new(const CpTrackerPlan* plan, CpTracker** tracker, CpError* error);

#endif

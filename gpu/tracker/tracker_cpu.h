// The tracker on one CPU core.
#ifndef COLLAPARTE_GPU_TRACKER_TRACKER_CPU_H
#define COLLAPARTE_GPU_TRACKER_TRACKER_CPU_H

#include "gpu/lattice/lattice_cpu.h"
#include "gpu/tracker/tracker.h"

/// Is shown each hop that was heard, after its step.
typedef struct {
  void (*see)(void* context, const CpPitchEvidence* pitches, const CpCpuLattice* lattice,
              const CpBelief* belief);
  void* context;
} CpWatcher;

CpStatus cp_cpu_tracker_new(const CpTrackerPlan* plan, CpTracker** tracker, CpError* error);

/// The tracker must be on the CPU.
void cp_cpu_tracker_watch(CpTracker* tracker, CpWatcher watcher);

#endif

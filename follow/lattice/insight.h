// The view into a follower that observers and the aligner share.
#ifndef COLLAPARTE_FOLLOW_LATTICE_INSIGHT_H
#define COLLAPARTE_FOLLOW_LATTICE_INSIGHT_H

#include "collaparte/insight.h"
#include "gpu/tracker/tracker_cpu.h"

/// Refuses a follower on a GPU, or of another method.
CpStatus cp_insight_watch(CpFollower* follower, CpWatcher watcher, CpError* error);

/// A watcher's `see`, whose context is a CpObserver.
void cp_insight_show(void* observer, const CpPitchEvidence* pitches, const CpCpuLattice* lattice,
                     const CpBelief* belief);

#endif

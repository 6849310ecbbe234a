// The tracker: the pitch network and the lattice together, on one device. This is the follower's
// whole view of the numerics.
#ifndef COLLAPARTE_GPU_TRACKER_TRACKER_H
#define COLLAPARTE_GPU_TRACKER_TRACKER_H

#include "collaparte/device.h"
#include "gpu/lattice/layout.h"
#include "gpu/tracker/sent.h"

enum {
  CP_BATCH_HOPS = 20 * CP_BLOCK_HOPS, ///< The most that may wait to be collected
};

typedef struct {
  CpLattice lattice; ///< From cp_lattice_plan(). Its events must outlive the tracker
  float tuning;      ///< Semitones above A = 440 Hz, from which offsets count
  const CpNetWeights* weights;
} CpTrackerPlan;

/// Each back end's own struct starts with this.
typedef struct CpTracker CpTracker;
struct CpTracker {
  /// Empties the lattice and starts again from a belief. It is called before the first step.
  void (*restart)(CpTracker* tracker, const CpBelief* belief);
  /// Moves on by CP_NET_HOP samples, perhaps without waiting. NULL is a hop that was lost, and is
  /// submitted alone. `sent` is NULL without accompaniment, for all the hops of a batch or none.
  void (*submit)(CpTracker* tracker, const float* samples, const CpSent* sent);
  /// The same for a hop whose pitch evidence is known. A batch has only these, or none.
  void (*submit_pitches)(CpTracker* tracker, const CpPitchEvidence* pitches);
  /// Waits for the hops that were submitted, and lends the belief after each of them.
  CpStatus (*collect)(CpTracker* tracker, const CpBelief** beliefs, CpError* error);
  void (*free)(CpTracker* tracker);
  CpDevice device;
};

/// Allocates all that the tracker will need, and runs each of its kernels once.
CpStatus cp_tracker_new(const CpLattice* lattice, float tuning, CpDevice device,
                        CpTracker** tracker, CpError* error);

#endif

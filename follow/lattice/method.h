// The default method: the tracker, between the resampler and the estimator.
#ifndef COLLAPARTE_FOLLOW_LATTICE_METHOD_H
#define COLLAPARTE_FOLLOW_LATTICE_METHOD_H

#include "follow/lattice/events.h"
#include "follow/method.h"
#include "gpu/tracker/tracker.h"

/// The options have been checked.
CpStatus cp_lattice_method_new(const CpScore* const* scores, size_t n_scores,
                               const CpFollowerOptions* options, CpFollower** follower,
                               CpError* error);

/// What a follower lends to those who look inside it.
typedef struct {
  const CpEvents* events;
  CpTracker* tracker;
  double delay_s;          ///< Of the pitch network's input behind the follower's
  double hinted_semitones; ///< From which the lattice's offsets count
} CpLatticeParts;

/// All zero for a follower of another method.
CpLatticeParts cp_lattice_method_parts(CpFollower* follower);

#endif

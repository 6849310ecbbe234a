// What the follower asks of a method of following.
#ifndef COLLAPARTE_FOLLOW_METHOD_H
#define COLLAPARTE_FOLLOW_METHOD_H

#include "collaparte/follower.h"

/// The public calls of the same names. Each method's own struct starts with this.
struct CpFollower {
  size_t (*frames)(const CpFollower* follower, size_t n_hops);
  /// As cp_follower_hear_many(), for at most `batch_hops`.
  CpStatus (*hear_batch)(CpFollower* follower, const float* samples, size_t n_hops,
                         CpEstimate* estimates, CpError* error);
  void (*locate)(CpFollower* follower, double quarter, double bpm);
  void (*skip)(CpFollower* follower, uint64_t frames);
  void (*free)(CpFollower* follower);
  size_t batch_hops;
  CpDevice device;
  // A method may lack these.
  void (*locate_piece)(CpFollower* follower, size_t piece, double quarter, double bpm);
  void (*discount)(CpFollower* follower, const CpMidiMessage* message);
};

#endif

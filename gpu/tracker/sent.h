// The accompaniment that was sent, as the tracker is told of it at each hop.
#ifndef COLLAPARTE_GPU_TRACKER_SENT_H
#define COLLAPARTE_GPU_TRACKER_SENT_H

#include "gpu/pitch_net/layout.h"

#include <stdbool.h>
#include <stdint.h>

/// In each history, bit i is set if a note was sent i hops ago.
typedef struct {
  uint64_t struck[CP_NET_PITCHES];
  uint64_t any_struck;            ///< Drums too
  float sounding[CP_NET_PITCHES]; ///< 1 while it is held, and then falling
  bool is_audible;                ///< Anything was struck lately, or still sounds
} CpSent;

#endif

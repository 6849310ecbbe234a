// A follower that waits in the wings. It keeps the last few seconds of what the principal was given
// and said, and takes over by hearing them from the principal's place at their start.
#ifndef COLLAPARTE_JACK_CLIENT_UNDERSTUDY_H
#define COLLAPARTE_JACK_CLIENT_UNDERSTUDY_H

#include "base/ring.h"
#include "io/incident.h"

typedef struct {
  CpFollower* follower; ///< The caller's, and new
  CpRing entries;
  CpRing samples;
  CpEstimate before; ///< The principal's, just before the oldest entry
  CpEstimate latest;
} CpUnderstudy;

/// Returns false if memory ran out. Clear it even then.
bool cp_understudy_init(CpUnderstudy* understudy, CpFollower* follower);
void cp_understudy_clear(CpUnderstudy* understudy);

void cp_understudy_add_incident(CpUnderstudy* understudy, const CpIncident* incident);
void cp_understudy_add_hop(CpUnderstudy* understudy, const float* samples, size_t n_frames,
                           const CpEstimate* estimate);

/// Brings the follower to the principal's place, and to its count of frames. Call it once.
CpStatus cp_understudy_step_in(CpUnderstudy* understudy, CpError* error);

#endif

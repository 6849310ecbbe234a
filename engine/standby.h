// A follower on standby. It keeps the last few seconds of what the primary was given
// and said, and takes over by hearing them from the primary's place at their start.
#ifndef COLLAPARTE_ENGINE_STANDBY_H
#define COLLAPARTE_ENGINE_STANDBY_H

#include "base/ring.h"
#include "engine/command.h"

typedef struct {
  CpFollower* follower; ///< The caller's, and new
  CpRing entries;
  CpRing samples;
  CpEstimate before; ///< The primary's, just before the oldest entry
  CpEstimate latest;
} CpStandby;

/// Returns false if memory ran out. Clear it even then.
bool cp_standby_init(CpStandby* standby, CpFollower* follower);
void cp_standby_clear(CpStandby* standby);

void cp_standby_add_command(CpStandby* standby, const CpCommand* command);
void cp_standby_add_hop(CpStandby* standby, const float* samples, size_t n_frames,
                        const CpEstimate* estimate);

/// Brings the follower to the primary's place, and to its count of frames. Call it once.
CpStatus cp_standby_take_over(CpStandby* standby, CpError* error);

#endif

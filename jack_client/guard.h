// Makes a follower's calls on a thread of their own, so that one which hangs in the GPU's driver
// can be given up.
#ifndef COLLAPARTE_JACK_CLIENT_GUARD_H
#define COLLAPARTE_JACK_CLIENT_GUARD_H

#include "io/incident.h"

typedef struct CpGuard CpGuard;

CpStatus cp_guard_new(CpFollower* follower, CpGuard** guard, CpError* error);

/// Not for one that has failed, whose thread may never return.
void cp_guard_free(CpGuard* guard);

// These fail if the follower does, or takes too long. Neither may be called after that.

CpStatus cp_guard_tell(CpGuard* guard, const CpIncident* incident, CpError* error);
CpStatus cp_guard_hear(CpGuard* guard, const float* samples, CpEstimate* estimate, CpError* error);

#endif

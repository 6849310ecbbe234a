// A watchdog: makes a follower's calls on a thread of their own, so that one which hangs in the
// GPU's driver can be given up.
#ifndef COLLAPARTE_ENGINE_WATCHDOG_H
#define COLLAPARTE_ENGINE_WATCHDOG_H

#include "engine/command.h"

typedef struct CpWatchdog CpWatchdog;

CpStatus cp_watchdog_new(CpFollower* follower, int priority, CpWatchdog** watchdog, CpError* error);

/// Not for one that has failed, whose thread may never return.
void cp_watchdog_free(CpWatchdog* watchdog);

// These fail if the follower does, or takes too long. Neither may be called after that.

CpStatus cp_watchdog_apply(CpWatchdog* watchdog, const CpCommand* command, CpError* error);
CpStatus cp_watchdog_hear(CpWatchdog* watchdog, const float* samples, CpEstimate* estimate,
                          CpError* error);

#endif

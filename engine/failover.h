// The follower as the worker sees it. A live one on a GPU, the primary, has a standby on the CPU,
// which takes over for good if the GPU fails or hangs.
#ifndef COLLAPARTE_ENGINE_FAILOVER_H
#define COLLAPARTE_ENGINE_FAILOVER_H

#include "collaparte/engine.h"

typedef struct CpFailover CpFailover;

CpStatus cp_failover_new(const CpRepertoire* repertoire, const CpEngineOptions* options,
                         CpFailover** failover, CpError* error);

/// A primary that has failed is left as it is, since even freeing it could hang.
void cp_failover_free(CpFailover* failover);

// These three are for one thread.

/// The one that is following.
CpFollower* cp_failover_follower(const CpFailover* failover);
CpStatus cp_failover_apply(CpFailover* failover, const CpCommand* command, CpError* error);
/// Only an offline engine may ask for more than one hop.
CpStatus cp_failover_hear(CpFailover* failover, const float* samples, size_t n_hops,
                          CpEstimate* estimates, CpError* error);

/// Why the standby has taken over, or NULL. For any thread.
const char* cp_failover_fault(const CpFailover* failover);

#endif

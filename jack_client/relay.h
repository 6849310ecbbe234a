// The follower as the worker sees it. One on a GPU has an understudy on the CPU, which takes over
// for good if the GPU fails or hangs.
#ifndef COLLAPARTE_JACK_CLIENT_RELAY_H
#define COLLAPARTE_JACK_CLIENT_RELAY_H

#include "io/incident.h"

typedef struct CpRelay CpRelay;

/// Takes over both followers, even if it fails. They are new, and `understudy` may be NULL.
CpStatus cp_relay_new(CpFollower* principal, CpFollower* understudy, CpRelay** relay,
                      CpError* error);

/// A principal that has failed is left as it is, since even freeing it could hang.
void cp_relay_free(CpRelay* relay);

// These three are for one thread, and stand for the follower's calls.

size_t cp_relay_hop_frames(const CpRelay* relay);
CpStatus cp_relay_tell(CpRelay* relay, const CpIncident* incident, CpError* error);
CpStatus cp_relay_hear(CpRelay* relay, const float* samples, CpEstimate* estimate, CpError* error);

/// Why the understudy has taken over, or NULL. For any thread.
const char* cp_relay_fault(const CpRelay* relay);

#endif

// Finds an OSC destination on a thread of its own, and tries again each second until it has.
// Nothing waits for that thread, since a resolver cannot be hurried.
#ifndef COLLAPARTE_REMOTE_OSC_LOOKUP_H
#define COLLAPARTE_REMOTE_OSC_LOOKUP_H

#include "remote/osc/address.h"

typedef struct CpOscLookup CpOscLookup;

/// Returns NULL if memory ran out.
CpOscLookup* cp_osc_lookup_new(const CpOscAddress* address);
void cp_osc_lookup_free(CpOscLookup* lookup);

/// The socket that sends there, or -1 until it is found.
int cp_osc_lookup_descriptor(const CpOscLookup* lookup);

/// Why the first try failed, or NULL.
const CpOscFault* cp_osc_lookup_fault(const CpOscLookup* lookup);

#endif

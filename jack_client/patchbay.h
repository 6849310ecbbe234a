// Remembers a client's connections, whoever made them, and makes them again when the port at the
// other end returns, or the whole server does. One that is undone by hand is forgotten.
#ifndef COLLAPARTE_JACK_CLIENT_PATCHBAY_H
#define COLLAPARTE_JACK_CLIENT_PATCHBAY_H

#include <jack/jack.h>
#include <stdbool.h>

typedef struct CpPatch CpPatch;

/// All zero is an empty one.
typedef struct {
  CpPatch* patches;
} CpPatchbay;

void cp_patchbay_clear(CpPatchbay* patchbay);

/// Call it about ten times a second, for each port. `own` is where the port is kept, which stays
/// the same from one server to the next. Returns whether a lost connection has come back.
bool cp_patchbay_tend(CpPatchbay* patchbay, jack_client_t* client, jack_port_t* const* own);

/// Takes every connection for lost.
void cp_patchbay_lose_all(CpPatchbay* patchbay);

/// The name of a port that has gone, or NULL. It lasts until the next tending.
const char* cp_patchbay_absentee(const CpPatchbay* patchbay);

#endif

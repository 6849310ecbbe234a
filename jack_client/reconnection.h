// Reconnection: remembers a client's connections, whoever made them, and makes them again when the
// port at the other end returns, or the whole server does. One that is undone by hand is forgotten.
#ifndef COLLAPARTE_JACK_CLIENT_RECONNECTION_H
#define COLLAPARTE_JACK_CLIENT_RECONNECTION_H

#include <jack/jack.h>
#include <stdbool.h>

typedef struct CpPatch CpPatch;

/// All zero is an empty one.
typedef struct {
  CpPatch* patches;
} CpReconnection;

void cp_reconnection_clear(CpReconnection* reconnection);

/// Call it about ten times a second, for each port. `own` is where the port is kept, which stays
/// the same from one server to the next. Returns whether a connection is new or has come back.
bool cp_reconnection_poll(CpReconnection* reconnection, jack_client_t* client,
                          jack_port_t* const* own);

/// Takes every connection for lost.
void cp_reconnection_lose_all(CpReconnection* reconnection);

/// The name of a port that has gone, or NULL. It lasts until the next poll.
const char* cp_reconnection_missing_port(const CpReconnection* reconnection);

#endif

// Sends OSC messages over UDP to a set of destinations.
#ifndef COLLAPARTE_REMOTE_OSC_SOCKETS_H
#define COLLAPARTE_REMOTE_OSC_SOCKETS_H

#include "collaparte/status.h"
#include "io/problem.h"

#include <stddef.h>

typedef struct CpOscSockets CpOscSockets;

/// Resolves each "HOST:PORT" apart, so that sending never waits for a name. A malformed one is
/// CP_ERR_ARGUMENT, and an unknown one CP_ERR_IO. One that is slow, or out of reach for now, is
/// told to `on_late`, and gets nothing until it is found; with NULL, all must be found before this
/// returns. With no destinations, sending does nothing.
CpStatus cp_osc_sockets_new(const char* const* destinations, size_t n_destinations,
                            CpOnProblem* on_late, CpOscSockets** sockets, CpError* error);
void cp_osc_sockets_free(CpOscSockets* sockets);

/// Sends one message to every destination. The arguments end with LO_ARGS_END.
void cp_osc_sockets_send(const CpOscSockets* sockets, const char* path, const char* types, ...);

/// The same, for a message that is already encoded.
void cp_osc_sockets_send_packet(const CpOscSockets* sockets, const void* packet, size_t size);

#endif

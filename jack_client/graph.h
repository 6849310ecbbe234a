// Joining the JACK graph, with errors that say what to do.
#ifndef COLLAPARTE_JACK_CLIENT_GRAPH_H
#define COLLAPARTE_JACK_CLIENT_GRAPH_H

#include "collaparte/status.h"

#include <jack/jack.h>

/// Opens a client with exactly this name. It never starts a server.
CpStatus cp_graph_join(const char* name, jack_client_t** client, CpError* error);

CpStatus cp_graph_add_port(jack_client_t* client, const char* name, const char* type,
                           unsigned long flags, jack_port_t** port, CpError* error);

CpStatus cp_graph_activate(jack_client_t* client, JackProcessCallback process, void* data,
                           CpError* error);

/// Connects a port of ours to `other`.
CpStatus cp_graph_connect(jack_client_t* client, const jack_port_t* port, const char* other,
                          CpError* error);

/// Finds another client's port by any piece of its name that fits it alone, and connects it to
/// whichever of our `ports` is of its type. If there is none, the error lists the choices.
CpStatus cp_graph_connect_named(jack_client_t* client, jack_port_t* const* ports, size_t n_ports,
                                const char* name, CpError* error);

/// The longest delay between a port and the hardware, on its capture or its playback side.
jack_nframes_t cp_graph_latency_frames(jack_port_t* port, jack_latency_callback_mode_t side);

/// The full names of the sound card's outputs, ending with NULL, for jack_free(); or NULL.
const char** cp_graph_speakers(jack_client_t* client);

/// The playback latency of the first of them, or 0.
jack_nframes_t cp_graph_speaker_latency_frames(jack_client_t* client);

#endif

// A JACK client and a loopback socket that log the MIDI and OSC sent to them.
#ifndef COLLAPARTE_TESTS_JACK_CLIENT_LISTENER_H
#define COLLAPARTE_TESTS_JACK_CLIENT_LISTENER_H

#include "jack_client/graph.h"
#include "jack_client/ring.h"

#include <stdint.h>

/// A MIDI message is named tick, start, continue, stop or song-position (in sixteenths), and has
/// its exact frame. An OSC message is named by its address, and has the frame when it was read.
typedef struct {
  int64_t frame;
  char name[32];
  char types[4];     ///< Of the arguments, as in OSC
  double numbers[3]; ///< By argument
  char text[32];     ///< The string argument, if there is one
} CpMessage;

typedef struct {
  jack_client_t* client;
  jack_port_t* port;
  CpRing midi;
  _Atomic jack_nframes_t now;
  int socket;
  char osc_destination[32];
  CpMessage* messages; ///< With JACK's times; the caller frees them
  size_t n_messages;
} CpListener;

void cp_listener_open(CpListener* listener);
void cp_listener_close(CpListener* listener);

/// Waits a moment for messages, and logs all that have come.
void cp_listener_collect(CpListener* listener);

#endif

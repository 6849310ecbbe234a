// A JACK client and a loopback socket that log the MIDI, drum hits and OSC sent to them, and what
// the transport does.
#ifndef COLLAPARTE_TESTS_JACK_CLIENT_LISTENER_H
#define COLLAPARTE_TESTS_JACK_CLIENT_LISTENER_H

#include "base/ring.h"
#include "jack_client/graph.h"

#include <stdint.h>

/// An OSC message is named by its address, and has the frame when it was read. The others have
/// their exact frames:
///
///     tick, start, continue, stop
///     song-position     sixteenths
///     midi              the bytes of a channel message
///     hit               the peak of a short sound
///     rolling, stopped  bar, beat and tempo; every cycle that rolls, and every change when stopped
typedef struct {
  int64_t frame;
  char name[32];
  char types[4];     ///< Of the arguments, as in OSC
  double numbers[3]; ///< By argument
  char text[128];    ///< The string argument, if there is one
} CpMessage;

typedef struct {
  CpMessage* messages;
  size_t n_messages;
} CpLog;

typedef struct {
  jack_client_t* client;
  jack_port_t* clock;
  jack_port_t* notes;
  jack_port_t* drums;                          ///< Audio
  _Atomic jack_nframes_t notes_latency_frames; ///< What `notes` reports, as a slow synth would
  CpRing heard;                                ///< Of CpMessage
  _Atomic jack_nframes_t now;
  int socket;
  char osc_destination[32];
  CpLog log; ///< With JACK's times

  // The callback's own.
  CpMessage hit; ///< The one that is sounding, if it has a name
  CpMessage transport;
} CpListener;

/// Joins the graph under a name that no other test has: jack2 names a client's socket after it,
/// whatever the server.
jack_client_t* cp_join_apart(const char* name);

/// Opens a socket on a free port of loopback, and writes "127.0.0.1:PORT".
int cp_listen_on_loopback(char endpoint[32]);

void cp_listener_open(CpListener* listener);
/// Frees the log too.
void cp_listener_close(CpListener* listener);

void cp_listener_join(CpListener* listener);
void cp_listener_leave(CpListener* listener);

/// Waits a moment for messages, and logs all that have come.
void cp_listener_collect(CpListener* listener);

/// The next message with this name after `previous`, or the first after NULL.
const CpMessage* cp_log_next(const CpLog* log, const CpMessage* previous, const char* name);
const CpMessage* cp_log_last(const CpLog* log, const char* name);
int cp_log_count(const CpLog* log, const char* name);

#endif

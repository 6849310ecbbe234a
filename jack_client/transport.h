// Drives JACK transport from the conductor's phase, as the timebase master. Real-time safe.
//
// The transport needs a few cycles to start, in which the phase moves on. So that no client misses
// the first beat, the published place starts where the clock did, and catches up by its tempo.
// Place and tempo always agree, so a client may follow either.
#ifndef COLLAPARTE_JACK_CLIENT_TRANSPORT_H
#define COLLAPARTE_JACK_CLIENT_TRANSPORT_H

#include "collaparte/engine.h"
#include "jack_client/bbt.h"

#include <stdatomic.h>

typedef struct {
  // Set while the client is not active.
  jack_client_t* client; ///< NULL leaves the transport alone
  const CpScore* const* scores;
  CpBpmUnit unit;
  CpSubscription* events; ///< The clock's, and the commands

  _Atomic jack_nframes_t delay_frames; ///< How far it keeps behind the phase
  atomic_bool was_asked;  ///< For the place, as only a master is. Until then it steers nothing
  atomic_bool is_deposed; ///< Another client has made itself the master

  // The process thread's own.
  double sample_rate; ///< The server's
  bool locate_due, start_due;
  size_t due_piece;
  double due_quarter;
  CpBarCounter counter; ///< It has no score until the first locate
  double quarter, bpm;  ///< For the next cycle
  int unasked_cycles;   ///< Rolling cycles since JACK last asked for the place
} CpTransport;

/// Takes up a new client's transport, and moves it to where the last one was.
void cp_transport_attach(CpTransport* transport, jack_client_t* client);

/// Moves the transport, once it has stopped.
void cp_transport_locate(CpTransport* transport, size_t piece, double quarter);

/// Call last in every cycle, with the phase at its end.
void cp_transport_steer(CpTransport* transport, const CpPhase* phase, jack_nframes_t n_frames,
                        jack_nframes_t sample_rate);

/// A JackTimebaseCallback, whose data is a CpTransport.
void cp_transport_publish(jack_transport_state_t state, jack_nframes_t n_frames,
                          jack_position_t* position, int is_new, void* data);

#endif

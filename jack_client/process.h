// The process callback: JACK's buffers to the engine and back. It never allocates, locks, logs or
// does I/O, nor does anything it calls.
#ifndef COLLAPARTE_JACK_CLIENT_PROCESS_H
#define COLLAPARTE_JACK_CLIENT_PROCESS_H

#include "jack_client/timeline.h"
#include "jack_client/transport.h"

enum {
  CP_MAX_CYCLE_MESSAGES = 1024 ///< On one port
};

typedef struct {
  // Set while the client is not active.
  jack_client_t* client;
  jack_port_t* input;
  jack_port_t* midi_input;
  jack_port_t* outputs[CP_N_OUTPUTS]; ///< NULL for one that is not used
  jack_port_t* sound[2];              ///< NULL if the engine has none
  CpEngine* engine;

  CpTimeline timeline;
  CpTransport transport;

  // Written by other threads.
  atomic_bool is_freewheeling;
  atomic_bool was_away;         ///< Cycles have stopped for a while; the callback clears it
  atomic_uint unsettled_cycles; ///< Counts down in cycles that leave nothing waiting to be sent
  atomic_bool has_run;          ///< For the main thread to clear

  // The callback's own.
  double cycle_s; ///< When the last ordinary cycle ran, on the monotonic clock; or 0
  CpMidiMessage played[CP_MAX_CYCLE_MESSAGES];
  CpMidiMessage messages[CP_N_OUTPUTS][CP_MAX_CYCLE_MESSAGES];
} CpProcess;

/// A JackProcessCallback, whose data is a CpProcess.
int cp_process(jack_nframes_t n_frames, void* data);

/// Stops every output, and time itself, until the next real cycle. Only while there is no client.
void cp_process_interrupt(CpProcess* process);

#endif

// The process callback. It never allocates, locks, logs or does I/O, nor does anything it calls.
#ifndef COLLAPARTE_JACK_CLIENT_PROCESS_H
#define COLLAPARTE_JACK_CLIENT_PROCESS_H

#include "jack_client/worker.h"

#include <jack/types.h>

typedef struct {
  // Fixed before the client is activated.
  jack_client_t* client;
  jack_port_t* input;
  jack_port_t* clock;
  CpConductor* conductor;
  CpWorker* worker;
  CpReporter* reporter;

  // Written by other threads.
  _Atomic double lead_s;
  atomic_bool finishing; ///< Asks for Stop

  // Read by other threads.
  atomic_int finished_cycles; ///< Whole cycles since `finishing` was seen
  _Atomic uint64_t n_ticks;

  // The callback's own.
  uint64_t frame;        ///< The next cycle's, counted from the first
  jack_nframes_t origin; ///< JACK's time of the first cycle
} CpProcess;

/// A JackProcessCallback, whose data is a CpProcess.
int cp_process(jack_nframes_t n_frames, void* data);

#endif

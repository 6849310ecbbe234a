// The process callback. It never allocates, locks, logs or does I/O, nor does anything it calls.
#ifndef COLLAPARTE_JACK_CLIENT_PROCESS_H
#define COLLAPARTE_JACK_CLIENT_PROCESS_H

#include "jack_client/outlet.h"
#include "jack_client/transport.h"
#include "jack_client/worker.h"

typedef enum {
  CP_OUTLET_CLOCK,
  CP_OUTLET_ACCOMPANIMENT,
  CP_OUTLET_CUES,
  CP_N_OUTLETS,
} CpOutletKind;

typedef struct {
  // Fixed before the client is activated.
  jack_client_t* client;
  jack_port_t* input;
  CpConductor* conductor;
  CpAccompanist* accompanist; ///< May be NULL
  CpPrompter* prompter;
  CpWorker* worker;
  CpReporter* reporter;

  CpOutlet outlets[CP_N_OUTLETS];
  CpTransport transport;

  // Written by the main thread.
  CpRing orders; ///< Of CpIncident; the callback gives each its frame
  _Atomic double lead_s;
  atomic_uint unsettled_cycles; ///< Counts down in cycles that leave nothing waiting to be sent

  // Read by other threads.
  _Atomic uint64_t n_ticks;

  // The callback's own.
  uint64_t frame;        ///< The next cycle's, counted from the first
  jack_nframes_t origin; ///< JACK's time of the first cycle
} CpProcess;

/// A JackProcessCallback, whose data is a CpProcess.
int cp_process(jack_nframes_t n_frames, void* data);

#endif

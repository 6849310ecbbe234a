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
  // Set while the client is not active.
  jack_client_t* client;
  jack_port_t* input;
  CpConductor* conductor;
  CpAccompanist* accompanist; ///< May be NULL
  CpPrompter* prompter;
  CpWorker* worker;
  CpReporter* reporter;

  CpTimeline timeline;
  CpOutlet outlets[CP_N_OUTLETS];
  CpTransport transport;

  // Written by other threads.
  atomic_bool is_freewheeling;
  CpRing orders; ///< Of CpIncident; the callback gives each its frame
  _Atomic double lead_s;
  atomic_uint unsettled_cycles; ///< Counts down in cycles that leave nothing waiting to be sent

  // Read by other threads.
  _Atomic uint64_t n_ticks;
  atomic_bool has_run; ///< For the main thread to clear

  // The callback's own.
  bool is_held; ///< By the user
  bool is_interrupted;
  uint64_t resume_frame; ///< When a hold of its own ends, or 0
} CpProcess;

/// Makes the queues. Returns false if memory ran out.
bool cp_process_init(CpProcess* process);
/// It accepts a process that is all zero.
void cp_process_clear(CpProcess* process);

/// A JackProcessCallback, whose data is a CpProcess.
int cp_process(jack_nframes_t n_frames, void* data);

/// Stops every output, and time itself, until the next real cycle. Other threads may call it only
/// while there is no client.
void cp_process_interrupt(CpProcess* process);

#endif

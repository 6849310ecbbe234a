// The thread that runs the follower on captured audio.
#ifndef COLLAPARTE_JACK_CLIENT_WORKER_H
#define COLLAPARTE_JACK_CLIENT_WORKER_H

#include "jack_client/capture.h"
#include "jack_client/relay.h"
#include "jack_client/reporter.h"
#include "jack_client/scribe.h"

typedef struct {
  CpEstimate estimate;  ///< The latest
  CpPhase phase;        ///< The clock at that moment
  double peak_db;       ///< The loudest hop since the last look
  uint64_t lost_frames; ///< Audio that the follower never heard
  uint64_t n_located;   ///< Orders to locate that came before the estimate
} CpProgress;

typedef struct {
  CpRelay* relay;
  CpReporter* reporter;
  CpScribe* scribe;
  CpCapture capture; ///< From the process callback
  CpRing incidents;  ///< From the process callback
  CpRing estimates;  ///< To the process callback
  atomic_bool is_interrupted;
  double sample_rate;
  double behind_s; ///< How far the show's time was behind the clock's, at the last hop
  bool has_waited; ///< Since that hop
  uint64_t n_located;
  CpWakingThread service;

  pthread_mutex_t lock; ///< Guards what follows. The process callback never takes it
  CpProgress progress;
  bool has_looked; ///< At `progress`, since the last hop
  CpStatus status;
  CpError error;
} CpWorker;

CpStatus cp_worker_start(CpWorker* worker, CpRelay* relay, int sample_rate, CpReporter* reporter,
                         CpScribe* scribe, CpError* error);

/// It accepts a worker that is all zero or failed to start.
void cp_worker_stop(CpWorker* worker);

// These five are for the process callback, and real-time safe. If the worker is far behind, what
// is added is dropped. Add an order or message before the period that holds its frame.

void cp_worker_add_audio(CpWorker* worker, const CpPeriod* period, const float* samples);
void cp_worker_add_order(CpWorker* worker, const CpIncident* order);
/// Tells the follower what the accompanist sent, so that it is not taken for the player.
void cp_worker_add_sent(CpWorker* worker, const CpMidiMessage* message);
/// Says that no audio will come for a while, so that nobody takes the player to be playing on.
void cp_worker_interrupt(CpWorker* worker);
/// Takes the oldest estimate, if one is waiting.
bool cp_worker_take_estimate(CpWorker* worker, CpEstimate* estimate);

/// Says how far it is. It fails once the follower has failed.
CpStatus cp_worker_look(CpWorker* worker, CpProgress* progress, CpError* error);

#endif

// The thread that runs the follower on captured audio.
#ifndef COLLAPARTE_JACK_CLIENT_WORKER_H
#define COLLAPARTE_JACK_CLIENT_WORKER_H

#include "jack_client/capture.h"
#include "jack_client/reporter.h"

typedef struct {
  CpEstimate estimate;  ///< The latest
  double peak_db;       ///< The loudest hop since the last look
  uint64_t lost_frames; ///< Audio that the follower never heard
} CpProgress;

typedef struct {
  CpFollower* follower;
  CpReporter* reporter;
  CpCapture capture; ///< From the process callback
  CpRing estimates;  ///< To the process callback
  CpService service;

  pthread_mutex_t lock; ///< Guards what follows. The process callback never takes it
  CpProgress progress;
  bool looked; ///< At `progress`, since the last hop
  CpStatus status;
  CpError error;
} CpWorker;

CpStatus cp_worker_start(CpWorker* worker, CpFollower* follower, int sample_rate,
                         CpReporter* reporter, CpError* error);

/// It accepts a worker that is all zero or failed to start.
void cp_worker_stop(CpWorker* worker);

/// Hands over a period that starts at `frame`, or drops it if the worker is far behind.
/// Real-time safe.
void cp_worker_add_audio(CpWorker* worker, uint64_t frame, const float* samples, size_t n_frames);

/// Takes the oldest estimate, if one is waiting. Real-time safe.
bool cp_worker_take_estimate(CpWorker* worker, CpEstimate* estimate);

/// Says how far it is. It fails once the follower has failed.
CpStatus cp_worker_look(CpWorker* worker, CpProgress* progress, CpError* error);

#endif

// The worker: runs the follower on captured audio, and gives it each command at its frame.
#ifndef COLLAPARTE_ENGINE_WORKER_H
#define COLLAPARTE_ENGINE_WORKER_H

#include "engine/capture.h"
#include "engine/failover.h"
#include "engine/subscriptions.h"

/// Set the first five fields.
typedef struct {
  CpFailover* failover;
  const CpSubscriptions* subscriptions;
  size_t batch_hops;                           ///< The most that are heard in one call
  void (*on_hop)(void* context, CpEvent* hop); ///< May alter a hop before it is published
  void* context;

  // From the audio thread. Add a command before the period that holds its frame.
  CpCapture capture;
  CpRing commands;
  atomic_bool is_interrupted;

  CpEstimate* estimates; ///< Of a batch
  uint64_t n_located;    ///< Commands to locate that the follower has had
  CpEstimate place;      ///< The latest estimate, or where it has been told to wait since
  _Atomic uint64_t n_lost_frames;
  _Atomic CpStatus status; ///< Set after `error`
  CpError error;
} CpWorker;

/// Makes room for `backlog_frames` of audio. Returns false if memory ran out; clear it even then.
bool cp_worker_init(CpWorker* worker, size_t backlog_frames);
void cp_worker_clear(CpWorker* worker);

/// If the worker is far behind, it is dropped. Real-time safe.
void cp_worker_add_command(CpWorker* worker, const CpCommand* command);

/// Hears all the whole hops that have come. It does nothing once the follower has failed.
void cp_worker_run(CpWorker* worker);

#endif

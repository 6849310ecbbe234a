// The thread that gives an engine's hops and journal to a recorder. With it, the disk can delay
// neither the follower nor the clock.
#ifndef COLLAPARTE_IO_TAKES_RECORDER_THREAD_H
#define COLLAPARTE_IO_TAKES_RECORDER_THREAD_H

#include "base/waking_thread.h"
#include "io/takes/recorder.h"

typedef struct {
  CpRecorder* recorder;
  CpSubscription* events;
  CpWakingThread thread;
  unsigned n_events;      ///< The worker's own
  atomic_bool has_failed; ///< Set after `error`
  CpError error;
} CpRecorderThread;

/// Call it before the first block.
CpStatus cp_recorder_thread_start(CpRecorderThread* thread, CpRecorder* recorder, CpEngine* engine,
                                  CpError* error);

/// Writes what is still queued. Stop the engine first. It accepts a thread that is all zero.
void cp_recorder_thread_stop(CpRecorderThread* thread);

/// Why the recording has ended, or NULL.
const char* cp_recorder_thread_fault(const CpRecorderThread* thread);

#endif

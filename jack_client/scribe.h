// The recorder's thread. With it, the disk can delay neither the follower nor the clock.
#ifndef COLLAPARTE_JACK_CLIENT_SCRIBE_H
#define COLLAPARTE_JACK_CLIENT_SCRIBE_H

#include "base/ring.h"
#include "base/waking_thread.h"
#include "io/takes/recorder.h"

typedef struct {
  CpRecorder* recorder; ///< NULL if nothing is recorded
  CpRing entries;
  CpRing samples;
  CpWakingThread service;
  unsigned n_hops;        ///< The worker's own
  atomic_bool overflowed; ///< The disk fell too far behind
  atomic_bool has_failed; ///< Set after `error`
  CpError error;
} CpScribe;

/// With a `recorder` of NULL the scribe does nothing.
CpStatus cp_scribe_start(CpScribe* scribe, CpRecorder* recorder, int sample_rate, CpError* error);

/// Writes what is still queued. It accepts a scribe that is all zero or failed to start.
void cp_scribe_stop(CpScribe* scribe);

// These are for one thread, and never wait. A full queue ends the recording.

void cp_scribe_add_hop(CpScribe* scribe, const float* samples, size_t n_frames,
                       const CpEstimate* estimate, CpPhase phase);
void cp_scribe_add_incident(CpScribe* scribe, const CpIncident* incident);

/// Why the recording has ended, or NULL.
const char* cp_scribe_fault(const CpScribe* scribe);

#endif

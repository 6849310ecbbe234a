// The OSC thread. With it, the network can delay neither the follower nor the clock.
#ifndef COLLAPARTE_JACK_CLIENT_REPORTER_H
#define COLLAPARTE_JACK_CLIENT_REPORTER_H

#include "base/ring.h"
#include "base/waking_thread.h"
#include "remote/osc/osc.h"

typedef struct {
  CpOsc* osc;
  double sample_rate;
  CpRing estimates;          ///< From the worker
  CpRing events;             ///< From the process callback
  CpRing cues;               ///< From the process callback
  CpRing phases;             ///< From the process callback
  uint64_t next_phase_frame; ///< The process callback's own
  atomic_bool is_interrupted;
  CpWakingThread service;
} CpReporter;

CpStatus cp_reporter_start(CpReporter* reporter, CpOsc* osc, int sample_rate, CpError* error);

/// Sends what is still queued. It accepts a reporter that is all zero or failed to start.
void cp_reporter_stop(CpReporter* reporter);

// Each of these is for one thread, and real-time safe. A full queue drops the message.

void cp_reporter_add_estimate(CpReporter* reporter, const CpEstimate* estimate);
/// After the last estimate for a while.
void cp_reporter_interrupt(CpReporter* reporter);
void cp_reporter_add_event(CpReporter* reporter, const CpClockEvent* event);
void cp_reporter_add_cue(CpReporter* reporter, const CpCueEvent* cue);
/// Call it for every cycle. It passes on at most a hundred a second.
void cp_reporter_add_phase(CpReporter* reporter, CpPhase phase, uint64_t frame);

#endif

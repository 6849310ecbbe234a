// The OSC thread. With it, the network can delay neither the follower nor the clock.
#ifndef COLLAPARTE_JACK_CLIENT_REPORTER_H
#define COLLAPARTE_JACK_CLIENT_REPORTER_H

#include "io/osc.h"
#include "jack_client/ring.h"
#include "jack_client/service.h"

typedef struct {
  CpOsc* osc;
  const CpScore* score;
  CpRing estimates; ///< From the worker
  CpRing events;    ///< From the process callback
  CpService service;
} CpReporter;

CpStatus cp_reporter_start(CpReporter* reporter, CpOsc* osc, const CpScore* score, CpError* error);

/// Sends what is still queued. It accepts a reporter that is all zero or failed to start.
void cp_reporter_stop(CpReporter* reporter);

// Each of these is for one thread, and real-time safe. A full queue drops the message.

void cp_reporter_add_estimate(CpReporter* reporter, const CpEstimate* estimate);
void cp_reporter_add_event(CpReporter* reporter, const CpClockEvent* event);

#endif

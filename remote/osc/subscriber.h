// Sends an engine's events as OSC. Live it has a thread of its own, so that the network can delay
// neither the follower nor the clock.
#ifndef COLLAPARTE_REMOTE_OSC_SUBSCRIBER_H
#define COLLAPARTE_REMOTE_OSC_SUBSCRIBER_H

#include "base/waking_thread.h"
#include "collaparte/engine.h"
#include "remote/osc/osc.h"

typedef struct {
  CpOsc* osc;
  double sample_rate;
  CpSubscription* events;
  CpWakingThread thread;
} CpOscSubscriber;

/// Call it before the first block. `options` are the engine's.
CpStatus cp_osc_subscriber_start(CpOscSubscriber* subscriber, CpOsc* osc, CpEngine* engine,
                                 const CpEngineOptions* options, CpError* error);

/// Sends what is still queued. Stop the engine first. It accepts a subscriber that is all zero.
void cp_osc_subscriber_stop(CpOscSubscriber* subscriber);

#endif

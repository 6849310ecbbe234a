// Makes the peers of an Ableton Link session follow an engine's clock, from a thread of its own.
#ifndef COLLAPARTE_REMOTE_LINK_SUBSCRIBER_H
#define COLLAPARTE_REMOTE_LINK_SUBSCRIBER_H

#include "base/waking_thread.h"
#include "remote/link/steering.h"

typedef struct {
  CpLinkSteering steering;
  CpSubscription* events;
  CpWakingThread thread;
} CpLinkSubscriber;

/// Joins the session. Call it before the first block. The host must give each block its time.
CpStatus cp_link_subscriber_start(CpLinkSubscriber* subscriber, CpEngine* engine,
                                  const CpRepertoire* repertoire, int sample_rate, CpError* error);

/// Leaves the session. Stop the engine first. It accepts a subscriber that is all zero.
void cp_link_subscriber_stop(CpLinkSubscriber* subscriber);

#endif

// The engine's subscriptions: a queue of events for each reader.
#ifndef COLLAPARTE_ENGINE_SUBSCRIPTIONS_H
#define COLLAPARTE_ENGINE_SUBSCRIPTIONS_H

#include "collaparte/engine.h"

#include <stdatomic.h>

/// All zero is an empty list.
typedef struct {
  CpSubscription* items[CP_MAX_SUBSCRIPTIONS];
  atomic_size_t count;
} CpSubscriptions;

CpStatus cp_subscriptions_add(CpSubscriptions* list, const CpSubscriptionOptions* options,
                              int sample_rate, CpSubscription** subscription, CpError* error);
void cp_subscriptions_clear(CpSubscriptions* list);

/// Real-time safe, and for any thread; but only one thread may publish samples.
void cp_subscriptions_publish(const CpSubscriptions* list, const CpEvent* event);

#endif

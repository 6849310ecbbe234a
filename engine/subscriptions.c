#include "engine/subscriptions.h"

#include "base/error.h"
#include "base/queue.h"
#include "base/ring.h"

#include <stdlib.h>

enum {
  MAX_CAPACITY = 1 << 20,
  MAX_AUDIO_S = 600,
};

struct CpSubscription {
  CpSubscriptionOptions options;
  CpQueue events;
  CpRing samples;
  _Atomic uint64_t n_lost;

  // The reader's.
  CpEvent event;
  float hop[CP_MAX_HOP_FRAMES];
};

static void free_subscription(CpSubscription* self) {
  cp_queue_clear(&self->events);
  cp_ring_clear(&self->samples);
  free(self);
}

CpStatus cp_subscriptions_add(CpSubscriptions* list, const CpSubscriptionOptions* options,
                              int sample_rate, CpSubscription** subscription, CpError* error) {
  if (list->count == CP_MAX_SUBSCRIPTIONS || options->capacity > MAX_CAPACITY ||
      !(options->audio_s >= 0 && options->audio_s <= MAX_AUDIO_S)) {
    return CP_FAIL(
        error, CP_ERR_LIMIT,
        "an engine has up to %d subscriptions, each of up to %d events and %d s of audio",
        CP_MAX_SUBSCRIPTIONS, MAX_CAPACITY, MAX_AUDIO_S);
  }
  CpSubscription* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  self->options = *options;
  if (!cp_queue_init(&self->events, sizeof(CpEvent), options->capacity) ||
      !cp_ring_init(&self->samples, sizeof(float), (size_t)(options->audio_s * sample_rate) + 1)) {
    free_subscription(self);
    return CP_OUT_OF_MEMORY(error);
  }
  list->items[list->count] = *subscription = self;
  list->count += 1;
  return CP_OK;
}

void cp_subscriptions_clear(CpSubscriptions* list) {
  while (list->count > 0) {
    free_subscription(list->items[--list->count]);
  }
}

static void deliver(CpSubscription* self, const CpEvent* event) {
  const size_t n_samples = self->options.audio_s > 0 ? event->n_samples : 0;
  const bool has_room = n_samples == 0 || cp_ring_space(&self->samples) >= n_samples;
  CpEvent* const slot = has_room ? cp_queue_claim(&self->events) : NULL;
  if (!slot) {
    self->n_lost += 1;
    return;
  }
  *slot = *event;
  slot->n_samples = n_samples;
  slot->is_after_loss = self->n_lost > 0;
  slot->samples = n_samples > 0 ? self->hop : NULL;
  if (n_samples > 0) {
    cp_ring_write(&self->samples, event->samples, n_samples);
  }
  cp_queue_commit(&self->events, slot);
  if (self->options.wake) {
    self->options.wake(self->options.context);
  }
}

void cp_subscriptions_publish(const CpSubscriptions* list, const CpEvent* event) {
  for (size_t i = 0, count = list->count; i < count; ++i) {
    if (list->items[i]->options.kinds & event->kind) {
      deliver(list->items[i], event);
    }
  }
}

const CpEvent* cp_subscription_next(CpSubscription* subscription) {
  CpEvent* const event = &subscription->event;
  if (!cp_queue_read(&subscription->events, event)) {
    return NULL;
  }
  if (event->samples) {
    cp_ring_read(&subscription->samples, subscription->hop, event->n_samples);
  }
  return event;
}

uint64_t cp_subscription_lost(const CpSubscription* subscription) {
  return subscription->n_lost;
}

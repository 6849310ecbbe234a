#include "remote/osc/subscriber.h"

enum {
  QUEUE_LENGTH = 8192, // Thousands of cues may share a beat
};

static void send_events(void* data) {
  CpOscSubscriber* const self = data;
  for (const CpEvent* event = NULL; (event = cp_subscription_next(self->events));) {
    const double seconds = (double)event->frame / self->sample_rate;
    if (event->kind == CP_EVENT_HOP) {
      cp_osc_send_estimate(self->osc, &event->estimate, &event->findings, seconds);
    } else if (event->kind == CP_EVENT_CLOCK) {
      cp_osc_send_event(self->osc, &event->clock);
    } else if (event->kind == CP_EVENT_CUE) {
      cp_osc_send_cue(self->osc, &event->cue);
    } else if (event->kind == CP_EVENT_PHASE) {
      cp_osc_send_phase(self->osc, &event->phase, seconds);
    } else {
      cp_osc_send_interruption(self->osc);
    }
  }
}

static void wake(void* data) {
  CpOscSubscriber* const self = data;
  cp_waking_thread_wake(&self->thread);
}

CpStatus cp_osc_subscriber_start(CpOscSubscriber* subscriber, CpOsc* osc, CpEngine* engine,
                                 const CpEngineOptions* options, CpError* error) {
  *subscriber = (CpOscSubscriber){.osc = osc, .sample_rate = options->follower.sample_rate};
  const bool is_offline = options->work == CP_WORK_OFFLINE;
  const CpSubscriptionOptions events = {
      .size = sizeof events,
      .kinds = CP_EVENT_CUE | CP_EVENT_INTERRUPTION |
               (cp_osc_steers(osc) ? CP_EVENT_PHASE : CP_EVENT_HOP | CP_EVENT_CLOCK),
      .capacity = is_offline ? 1 : QUEUE_LENGTH,
      .wake = is_offline ? send_events : wake,
      .context = subscriber};
  const CpStatus status = cp_engine_subscribe(engine, &events, &subscriber->events, error);
  return status != CP_OK || is_offline
             ? status
             : cp_waking_thread_start(&subscriber->thread, send_events, subscriber, 0, error);
}

void cp_osc_subscriber_stop(CpOscSubscriber* subscriber) {
  cp_waking_thread_stop(&subscriber->thread);
}

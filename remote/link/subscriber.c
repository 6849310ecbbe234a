#include "remote/link/subscriber.h"

#include "base/error.h"
#include "base/plugin.h"

#include <unistd.h>

enum {
  QUEUE_LENGTH = 1024,
  FAREWELL_US = 100000, // Link sends a change up to 50 ms late, and the last one is Stop
};

static void steer(void* data) {
  CpLinkSubscriber* const self = data;
  for (const CpEvent* event = NULL; (event = cp_subscription_next(self->events));) {
    cp_link_steer(&self->steering, event);
  }
}

static void wake(void* data) {
  CpLinkSubscriber* const self = data;
  cp_waking_thread_wake(&self->thread);
}

CpStatus cp_link_subscriber_start(CpLinkSubscriber* subscriber, CpEngine* engine,
                                  const CpRepertoire* repertoire, int sample_rate, CpError* error) {
  const CpLinkPlugin* const link = cp_plugin_find("link", "cp_link_plugin", error);
  if (!link) {
    return CP_ERR_IO;
  }
  void* const peer = link->open(cp_score_bpm(repertoire->scores[0], 0));
  if (!peer) {
    return CP_FAIL(error, CP_ERR_IO, "cannot join an Ableton Link session");
  }
  *subscriber =
      (CpLinkSubscriber){.steering = {link, peer, repertoire, .sample_rate = sample_rate}};
  const CpSubscriptionOptions events = {sizeof events, CP_EVENT_CLOCK, QUEUE_LENGTH, .wake = wake,
                                        .context = subscriber};
  const CpStatus status = cp_engine_subscribe(engine, &events, &subscriber->events, error);
  return status ? status : cp_waking_thread_start(&subscriber->thread, steer, subscriber, 0, error);
}

void cp_link_subscriber_stop(CpLinkSubscriber* subscriber) {
  cp_waking_thread_stop(&subscriber->thread);
  if (subscriber->steering.peer) {
    usleep(FAREWELL_US);
    subscriber->steering.link->close(subscriber->steering.peer);
  }
}

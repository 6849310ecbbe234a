#include "io/takes/recorder_thread.h"

#include "base/error.h"

enum {
  BACKLOG_S = 30, // Rides out a disk that has to spin up, or a slow memory stick
  EVENTS_PER_S = 4 * CP_HOPS_PER_S,
  HOPS_PER_FLUSH = 10, // A kill loses no more than these
};

static const char TOO_SLOW[] = "the disk is too slow";

/// Writes the events up to the next flush, and says whether there may be more.
static bool write_some(CpRecorderThread* self) {
  for (int n_hops = 0; n_hops < HOPS_PER_FLUSH;) {
    const CpEvent* const event = cp_subscription_next(self->events);
    if (!event) {
      return false;
    }
    if (event->is_after_loss) {
      cp_explain(&self->error, "%s", TOO_SLOW);
      self->has_failed = true;
      return false;
    }
    if (event->kind == CP_EVENT_JOURNAL) {
      cp_recorder_add_command(self->recorder, &event->command);
    } else {
      cp_recorder_add_hop(self->recorder, event->samples, event->n_samples, &event->estimate,
                          &event->phase);
      ++n_hops;
    }
  }
  return true;
}

static void write_all(void* data) {
  CpRecorderThread* const self = data;
  for (bool has_more = true; has_more && !self->has_failed;) {
    has_more = write_some(self);
    if (cp_recorder_flush(self->recorder, self->has_failed ? NULL : &self->error) != CP_OK) {
      self->has_failed = true;
    }
  }
}

static void wake(void* data) {
  CpRecorderThread* const self = data;
  if (++self->n_events % HOPS_PER_FLUSH == 0) {
    cp_waking_thread_wake(&self->thread);
  }
}

CpStatus cp_recorder_thread_start(CpRecorderThread* thread, CpRecorder* recorder, CpEngine* engine,
                                  CpError* error) {
  *thread = (CpRecorderThread){.recorder = recorder};
  const CpSubscriptionOptions events = {.size = sizeof events,
                                        .kinds = CP_EVENT_HOP | CP_EVENT_JOURNAL,
                                        .capacity = (size_t)BACKLOG_S * EVENTS_PER_S,
                                        .audio_s = BACKLOG_S,
                                        .wake = wake,
                                        .context = thread};
  CpStatus status = cp_recorder_subscribe_to_sound(recorder, engine, BACKLOG_S, error);
  status = status ? status : cp_engine_subscribe(engine, &events, &thread->events, error);
  return status ? status : cp_waking_thread_start(&thread->thread, write_all, thread, 0, error);
}

void cp_recorder_thread_stop(CpRecorderThread* thread) {
  cp_waking_thread_stop(&thread->thread);
}

const char* cp_recorder_thread_fault(const CpRecorderThread* thread) {
  if (thread->has_failed) {
    return thread->error.message;
  }
  return thread->events && cp_subscription_lost(thread->events) ? TOO_SLOW : NULL;
}

#include "jack_client/reporter.h"

#include "base/error.h"

enum {
  QUEUE_LENGTH = 2 * CP_HOPS_PER_S,
  MAX_CUES = 4096, // Many may share a beat
  PHASES_PER_S = 100,
};

typedef struct {
  CpPhase phase;
  uint64_t frame;
} TimedPhase;

static void report(void* data) {
  CpReporter* const reporter = data;
  const bool is_interrupted = atomic_exchange(&reporter->is_interrupted, false);
  for (CpClockEvent event; cp_ring_read(&reporter->events, &event, 1);) {
    cp_osc_send_event(reporter->osc, &event);
  }
  for (CpCueEvent cue; cp_ring_read(&reporter->cues, &cue, 1);) {
    cp_osc_send_cue(reporter->osc, &cue);
  }
  for (CpEstimate estimate; cp_ring_read(&reporter->estimates, &estimate, 1);) {
    cp_osc_send_estimate(reporter->osc, &estimate, (double)estimate.frame / reporter->sample_rate);
  }
  for (TimedPhase timed; cp_ring_read(&reporter->phases, &timed, 1);) {
    cp_osc_send_phase(reporter->osc, &timed.phase, (double)timed.frame / reporter->sample_rate);
  }
  if (is_interrupted) {
    cp_osc_send_interruption(reporter->osc);
  }
}

CpStatus cp_reporter_start(CpReporter* reporter, CpOsc* osc, int sample_rate, CpError* error) {
  *reporter = (CpReporter){.osc = osc, .sample_rate = sample_rate};
  if (!cp_ring_init(&reporter->estimates, sizeof(CpEstimate), QUEUE_LENGTH) ||
      !cp_ring_init(&reporter->events, sizeof(CpClockEvent), QUEUE_LENGTH) ||
      !cp_ring_init(&reporter->cues, sizeof(CpCueEvent), MAX_CUES) ||
      !cp_ring_init(&reporter->phases, sizeof(TimedPhase), QUEUE_LENGTH)) {
    return CP_OUT_OF_MEMORY(error);
  }
  return cp_waking_thread_start(&reporter->service, report, reporter, error);
}

void cp_reporter_stop(CpReporter* reporter) {
  cp_waking_thread_stop(&reporter->service);
  cp_ring_clear(&reporter->estimates);
  cp_ring_clear(&reporter->events);
  cp_ring_clear(&reporter->cues);
  cp_ring_clear(&reporter->phases);
}

void cp_reporter_add_estimate(CpReporter* reporter, const CpEstimate* estimate) {
  cp_ring_write(&reporter->estimates, estimate, 1);
  cp_waking_thread_wake(&reporter->service);
}

void cp_reporter_interrupt(CpReporter* reporter) {
  reporter->is_interrupted = true;
  cp_waking_thread_wake(&reporter->service);
}

void cp_reporter_add_event(CpReporter* reporter, const CpClockEvent* event) {
  cp_ring_write(&reporter->events, event, 1);
  cp_waking_thread_wake(&reporter->service);
}

void cp_reporter_add_cue(CpReporter* reporter, const CpCueEvent* cue) {
  cp_ring_write(&reporter->cues, cue, 1);
  cp_waking_thread_wake(&reporter->service);
}

void cp_reporter_add_phase(CpReporter* reporter, CpPhase phase, uint64_t frame) {
  if (cp_osc_steers(reporter->osc) && frame >= reporter->next_phase_frame) {
    reporter->next_phase_frame = frame + (uint64_t)(reporter->sample_rate / PHASES_PER_S);
    cp_ring_write(&reporter->phases, &(TimedPhase){phase, frame}, 1);
    cp_waking_thread_wake(&reporter->service);
  }
}

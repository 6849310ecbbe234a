#include "jack_client/worker.h"

#include "base/error.h"
#include "base/monotonic.h"
#include "jack_client/timeline.h"

#include <math.h>
#include <string.h>

// How far the worker may fall behind before audio is dropped. More rides out longer stalls, but
// then takes longer to get back to the present.
static const double BACKLOG_S = 0.5;
// After a shorter wait, the follower's own doubt covers where the player may be.
static const double LEAST_GAP_S = 0.25;

enum {
  MAX_INCIDENTS = 8192,
  ROOM_FOR_ORDERS = 1024, // Notes cannot crowd them out
};

static void publish(CpWorker* worker, const CpEstimate* estimate, CpPhase phase) {
  cp_ring_write(&worker->estimates, estimate, 1);
  cp_reporter_add_estimate(worker->reporter, estimate);

  pthread_mutex_lock(&worker->lock);
  CpProgress* const progress = &worker->progress;
  progress->estimate = *estimate;
  progress->phase = phase;
  progress->n_located = worker->n_located;
  progress->peak_db = fmax(worker->has_looked ? -INFINITY : progress->peak_db, estimate->level_db);
  worker->has_looked = false;
  pthread_mutex_unlock(&worker->lock);
}

static bool succeeds(CpWorker* worker, CpStatus status) {
  if (status != CP_OK) {
    pthread_mutex_lock(&worker->lock);
    worker->status = status;
    pthread_mutex_unlock(&worker->lock);
  }
  return status == CP_OK;
}

static void tell(CpWorker* worker, const CpIncident* incident) {
  succeeds(worker, cp_relay_tell(worker->relay, incident, &worker->error));
  cp_scribe_add_incident(worker->scribe, incident);
  worker->n_located += incident->kind == CP_INCIDENT_LOCATE;
}

/// Incidents go by their frames and not by when they arrive, so that a replay can do the same.
static void tell_incidents_before(CpWorker* worker, uint64_t frame) {
  for (const CpIncident* next = NULL;
       (next = cp_ring_peek(&worker->incidents)) && next->frame < frame;) {
    CpIncident incident;
    cp_ring_read(&worker->incidents, &incident, 1);
    tell(worker, &incident);
  }
}

/// The show's time stands still while it waits, but the player's does not.
static void tell_gap(CpWorker* worker, uint64_t frame) {
  const double behind_s = cp_now_s() - (double)frame / worker->sample_rate;
  const double gap_s = behind_s - worker->behind_s;
  if (worker->has_waited && gap_s > LEAST_GAP_S) {
    tell_incidents_before(worker, frame);
    tell(worker, &(CpIncident){CP_INCIDENT_GAP, frame, .gap_s = gap_s});
  }
  worker->behind_s = behind_s;
  worker->has_waited = false;
}

static void hear(CpWorker* worker, const float* hop, size_t n_frames) {
  tell_gap(worker, worker->capture.hop_frame - n_frames);
  tell_incidents_before(worker, worker->capture.hop_frame);
  CpEstimate estimate;
  if (worker->status == CP_OK &&
      succeeds(worker, cp_relay_hear(worker->relay, hop, &estimate, &worker->error))) {
    const CpPhase phase = cp_capture_phase(&worker->capture);
    publish(worker, &estimate, phase);
    cp_scribe_add_hop(worker->scribe, hop, n_frames, &estimate, phase);
  }
}

static void skip(CpWorker* worker, uint64_t n_lost) {
  tell(worker,
       &(CpIncident){CP_INCIDENT_LOST, worker->capture.hop_frame - n_lost, .n_lost = n_lost});
  pthread_mutex_lock(&worker->lock);
  worker->progress.lost_frames += n_lost;
  pthread_mutex_unlock(&worker->lock);
}

static void catch_up(CpWorker* worker) {
  while (worker->status == CP_OK) {
    const size_t n_frames = cp_relay_hop_frames(worker->relay);
    uint64_t n_lost = 0;
    const float* const hop = cp_capture_read(&worker->capture, n_frames, &n_lost);
    if (hop) {
      hear(worker, hop, n_frames);
    } else if (n_lost > 0) {
      skip(worker, n_lost);
    } else {
      return;
    }
  }
}

static void work(void* data) {
  CpWorker* const worker = data;
  const bool is_interrupted = atomic_exchange(&worker->is_interrupted, false);
  catch_up(worker);
  if (is_interrupted) {
    worker->has_waited = true;
    cp_reporter_interrupt(worker->reporter);
  }
}

CpStatus cp_worker_start(CpWorker* worker, CpRelay* relay, int sample_rate, CpReporter* reporter,
                         CpScribe* scribe, CpError* error) {
  *worker = (CpWorker){.relay = relay,
                       .reporter = reporter,
                       .scribe = scribe,
                       .sample_rate = sample_rate,
                       .behind_s = cp_now_s(),
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .progress = {.peak_db = -INFINITY}};
  const double backlog_frames = fmax(BACKLOG_S * sample_rate, 2 * CP_MAX_PERIOD_FRAMES);
  const double backlog_hops = backlog_frames / sample_rate * CP_HOPS_PER_S;
  if (!cp_capture_init(&worker->capture, (size_t)backlog_frames) ||
      !cp_ring_init(&worker->incidents, sizeof(CpIncident), MAX_INCIDENTS) ||
      !cp_ring_init(&worker->estimates, sizeof(CpEstimate), (size_t)(2 * backlog_hops))) {
    return CP_OUT_OF_MEMORY(error);
  }
  return cp_waking_thread_start(&worker->service, work, worker, error);
}

void cp_worker_stop(CpWorker* worker) {
  cp_waking_thread_stop(&worker->service);
  cp_capture_clear(&worker->capture);
  cp_ring_clear(&worker->incidents);
  cp_ring_clear(&worker->estimates);
}

void cp_worker_add_audio(CpWorker* worker, const CpPeriod* period, const float* samples) {
  if (cp_capture_write(&worker->capture, period, samples)) {
    cp_waking_thread_wake(&worker->service);
  }
}

void cp_worker_add_order(CpWorker* worker, const CpIncident* order) {
  cp_ring_write(&worker->incidents, order, 1);
}

void cp_worker_add_sent(CpWorker* worker, const CpMidiMessage* message) {
  CpIncident sent = {CP_INCIDENT_SENT, message->frame, .n_midi = message->n_midi};
  memcpy(sent.midi, message->midi, sizeof sent.midi);
  if (cp_ring_space(&worker->incidents) > ROOM_FOR_ORDERS) {
    cp_ring_write(&worker->incidents, &sent, 1);
  }
}

void cp_worker_interrupt(CpWorker* worker) {
  worker->is_interrupted = true;
  cp_waking_thread_wake(&worker->service);
}

bool cp_worker_take_estimate(CpWorker* worker, CpEstimate* estimate) {
  return cp_ring_read(&worker->estimates, estimate, 1) == 1;
}

CpStatus cp_worker_look(CpWorker* worker, CpProgress* progress, CpError* error) {
  pthread_mutex_lock(&worker->lock);
  *progress = worker->progress;
  worker->has_looked = true;
  const CpStatus status = worker->status;
  pthread_mutex_unlock(&worker->lock);
  return status ? CP_FAIL(error, status, "%s", worker->error.message) : CP_OK;
}

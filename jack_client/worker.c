#include "jack_client/worker.h"

#include "base/error.h"

#include <math.h>

// How far the worker may fall behind before audio is dropped. More rides out longer stalls, but
// then takes longer to get back to the present.
static const double BACKLOG_S = 0.5;

enum {
  MAX_PERIOD_FRAMES = 8192, // JACK's limit
};

static void publish(CpWorker* worker, const CpEstimate* estimate) {
  cp_ring_write(&worker->estimates, estimate, 1);
  cp_reporter_add_estimate(worker->reporter, estimate);

  pthread_mutex_lock(&worker->lock);
  CpProgress* const progress = &worker->progress;
  progress->estimate = *estimate;
  progress->peak_db = fmax(worker->looked ? -INFINITY : progress->peak_db, estimate->level_db);
  worker->looked = false;
  pthread_mutex_unlock(&worker->lock);
}

static void hear(CpWorker* worker, const float* hop) {
  CpEstimate estimate;
  const CpStatus status = cp_follower_hear(worker->follower, hop, &estimate, &worker->error);
  if (status == CP_OK) {
    publish(worker, &estimate);
    return;
  }
  pthread_mutex_lock(&worker->lock);
  worker->status = status;
  pthread_mutex_unlock(&worker->lock);
}

static void skip(CpWorker* worker, uint64_t n_lost) {
  cp_follower_skip(worker->follower, n_lost);
  pthread_mutex_lock(&worker->lock);
  worker->progress.lost_frames += n_lost;
  pthread_mutex_unlock(&worker->lock);
}

static void catch_up(void* data) {
  CpWorker* const worker = data;
  while (worker->status == CP_OK) {
    uint64_t n_lost = 0;
    const float* const hop =
        cp_capture_read(&worker->capture, cp_follower_hop_frames(worker->follower), &n_lost);
    if (hop) {
      hear(worker, hop);
    } else if (n_lost > 0) {
      skip(worker, n_lost);
    } else {
      return;
    }
  }
}

CpStatus cp_worker_start(CpWorker* worker, CpFollower* follower, int sample_rate,
                         CpReporter* reporter, CpError* error) {
  *worker = (CpWorker){.follower = follower,
                       .reporter = reporter,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .progress = {.peak_db = -INFINITY}};
  const double backlog_frames = fmax(BACKLOG_S * sample_rate, 2 * MAX_PERIOD_FRAMES);
  const double backlog_hops = backlog_frames / sample_rate * CP_HOPS_PER_S;
  if (!cp_capture_init(&worker->capture, (size_t)backlog_frames) ||
      !cp_ring_init(&worker->estimates, sizeof(CpEstimate), (size_t)(2 * backlog_hops))) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the audio queue");
  }
  return cp_service_start(&worker->service, catch_up, worker, error);
}

void cp_worker_stop(CpWorker* worker) {
  cp_service_stop(&worker->service);
  cp_capture_clear(&worker->capture);
  cp_ring_clear(&worker->estimates);
}

void cp_worker_add_audio(CpWorker* worker, uint64_t frame, const float* samples, size_t n_frames) {
  cp_capture_write(&worker->capture, frame, samples, n_frames);
  cp_service_wake(&worker->service);
}

bool cp_worker_take_estimate(CpWorker* worker, CpEstimate* estimate) {
  return cp_ring_read(&worker->estimates, estimate, 1) == 1;
}

CpStatus cp_worker_look(CpWorker* worker, CpProgress* progress, CpError* error) {
  pthread_mutex_lock(&worker->lock);
  *progress = worker->progress;
  worker->looked = true;
  const CpStatus status = worker->status;
  pthread_mutex_unlock(&worker->lock);
  return status ? CP_FAIL(error, status, "%s", worker->error.message) : CP_OK;
}

#include "jack_client/guard.h"

#include "base/error.h"
#include "base/waking_thread.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

// Together these are less than the worker's backlog, so no audio is lost. The wait comes in parts
// so that a program that was suspended does not blame the GPU.
enum {
  N_WAITS = 6,
  WAIT_MS = 50,
};

/// The thread uses nothing of the caller's, who may have left.
struct CpGuard {
  CpFollower* follower;
  CpWakingThread service;
  sem_t answers;

  enum {
    REST,
    TELL,
    HEAR
  } task;
  CpIncident incident;
  float samples[CP_MAX_HOP_FRAMES];
  CpEstimate estimate;
  CpStatus status;
  CpError error;
};

static void answer(void* data) {
  CpGuard* const guard = data;
  if (guard->task == TELL) {
    cp_incident_tell_follower(&guard->incident, guard->follower);
  } else if (guard->task == HEAR) {
    guard->status =
        cp_follower_hear(guard->follower, guard->samples, &guard->estimate, &guard->error);
  }
  guard->task = REST;
  sem_post(&guard->answers);
}

CpStatus cp_guard_new(CpFollower* follower, CpGuard** guard, CpError* error) {
  CpGuard* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  self->follower = follower;
  sem_init(&self->answers, 0, 0);
  const CpStatus status = cp_waking_thread_start(&self->service, answer, self, error);
  if (status != CP_OK) {
    cp_guard_free(self);
    return status;
  }
  *guard = self;
  return CP_OK;
}

void cp_guard_free(CpGuard* guard) {
  if (guard) {
    cp_waking_thread_stop(&guard->service);
    sem_destroy(&guard->answers);
    free(guard);
  }
}

/// A change to the time of day can stretch or cut only one of the waits.
static CpStatus ask(CpGuard* guard, CpError* error) {
  cp_waking_thread_wake(&guard->service);
  for (int i = 0; i < N_WAITS; ++i) {
    const long ns_per_s = 1000000000;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const long ns = now.tv_nsec + WAIT_MS * (ns_per_s / 1000);
    const struct timespec due = {now.tv_sec + ns / ns_per_s, ns % ns_per_s};
    if (sem_timedwait(&guard->answers, &due) == 0) {
      return guard->status ? CP_FAIL(error, guard->status, "%s", guard->error.message) : CP_OK;
    }
  }
  return CP_FAIL(error, CP_ERR_DEVICE, "it gave no answer in %d ms", N_WAITS * WAIT_MS);
}

CpStatus cp_guard_tell(CpGuard* guard, const CpIncident* incident, CpError* error) {
  guard->task = TELL;
  guard->incident = *incident;
  return ask(guard, error);
}

CpStatus cp_guard_hear(CpGuard* guard, const float* samples, CpEstimate* estimate, CpError* error) {
  guard->task = HEAR;
  memcpy(guard->samples, samples, cp_follower_hop_frames(guard->follower) * sizeof *samples);
  const CpStatus status = ask(guard, error);
  if (status == CP_OK) {
    *estimate = guard->estimate;
  }
  return status;
}

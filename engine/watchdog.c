#include "engine/watchdog.h"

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
struct CpWatchdog {
  CpFollower* follower;
  CpWakingThread thread;
  sem_t answers;

  enum {
    REST,
    APPLY,
    HEAR
  } task;
  CpCommand command;
  float samples[CP_MAX_HOP_FRAMES];
  CpEstimate estimate;
  CpStatus status;
  CpError error;
};

static void answer(void* data) {
  CpWatchdog* const watchdog = data;
  if (watchdog->task == APPLY) {
    cp_command_apply(&watchdog->command, watchdog->follower);
  } else if (watchdog->task == HEAR) {
    watchdog->status = cp_follower_hear(watchdog->follower, watchdog->samples, &watchdog->estimate,
                                        &watchdog->error);
  }
  watchdog->task = REST;
  sem_post(&watchdog->answers);
}

CpStatus cp_watchdog_new(CpFollower* follower, int priority, CpWatchdog** watchdog,
                         CpError* error) {
  CpWatchdog* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  self->follower = follower;
  sem_init(&self->answers, 0, 0);
  const CpStatus status = cp_waking_thread_start(&self->thread, answer, self, priority, error);
  if (status != CP_OK) {
    cp_watchdog_free(self);
    return status;
  }
  *watchdog = self;
  return CP_OK;
}

void cp_watchdog_free(CpWatchdog* watchdog) {
  if (watchdog) {
    cp_waking_thread_stop(&watchdog->thread);
    sem_destroy(&watchdog->answers);
    free(watchdog);
  }
}

/// A change to the time of day can stretch or cut only one of the waits.
static CpStatus ask(CpWatchdog* watchdog, CpError* error) {
  cp_waking_thread_wake(&watchdog->thread);
  for (int i = 0; i < N_WAITS; ++i) {
    const long ns_per_s = 1000000000;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const long ns = now.tv_nsec + WAIT_MS * (ns_per_s / 1000);
    const struct timespec due = {now.tv_sec + ns / ns_per_s, ns % ns_per_s};
    if (sem_timedwait(&watchdog->answers, &due) == 0) {
      return watchdog->status ? CP_FAIL(error, watchdog->status, "%s", watchdog->error.message)
                              : CP_OK;
    }
  }
  return CP_FAIL(error, CP_ERR_DEVICE, "it gave no answer in %d ms", N_WAITS * WAIT_MS);
}

CpStatus cp_watchdog_apply(CpWatchdog* watchdog, const CpCommand* command, CpError* error) {
  watchdog->task = APPLY;
  watchdog->command = *command;
  return ask(watchdog, error);
}

CpStatus cp_watchdog_hear(CpWatchdog* watchdog, const float* samples, CpEstimate* estimate,
                          CpError* error) {
  watchdog->task = HEAR;
  memcpy(watchdog->samples, samples, cp_follower_hop_frames(watchdog->follower) * sizeof *samples);
  const CpStatus status = ask(watchdog, error);
  if (status == CP_OK) {
    *estimate = watchdog->estimate;
  }
  return status;
}

#include "base/waking_thread.h"

#include "base/error.h"

#include <string.h>

static void* run(void* data) {
  CpWakingThread* const thread = data;
  for (bool last = false; !last;) {
    sem_wait(&thread->wakes);
    last = thread->stopping;
    thread->job(thread->data);
  }
  return NULL;
}

CpStatus cp_waking_thread_start(CpWakingThread* thread, void (*job)(void* data), void* data,
                                int priority, CpError* error) {
  *thread = (CpWakingThread){.job = job, .data = data};
  sem_init(&thread->wakes, 0, 0);
  const int failure = pthread_create(&thread->id, NULL, run, thread);
  if (failure) {
    return CP_FAIL(error, CP_ERR_MEMORY, "cannot start a thread: %s", strerror(failure));
  }
  if (priority > 0) {
    pthread_setschedparam(thread->id, SCHED_FIFO, &(struct sched_param){priority});
  }
  thread->running = true;
  return CP_OK;
}

void cp_waking_thread_wake(CpWakingThread* thread) {
  sem_post(&thread->wakes);
}

void cp_waking_thread_stop(CpWakingThread* thread) {
  if (thread->running) {
    thread->stopping = true;
    cp_waking_thread_wake(thread);
    pthread_join(thread->id, NULL);
    sem_destroy(&thread->wakes);
    thread->running = false;
  }
}

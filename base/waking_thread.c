#include "base/waking_thread.h"

#include "base/error.h"

#include <string.h>

static void* serve(void* data) {
  CpWakingThread* const service = data;
  for (bool last = false; !last;) {
    sem_wait(&service->wakes);
    last = service->stopping;
    service->job(service->data);
  }
  return NULL;
}

CpStatus cp_waking_thread_start(CpWakingThread* service, void (*job)(void* data), void* data,
                                CpError* error) {
  *service = (CpWakingThread){.job = job, .data = data};
  sem_init(&service->wakes, 0, 0);
  const int failure = pthread_create(&service->thread, NULL, serve, service);
  if (failure) {
    return CP_FAIL(error, CP_ERR_MEMORY, "cannot start a thread: %s", strerror(failure));
  }
  service->running = true;
  return CP_OK;
}

void cp_waking_thread_wake(CpWakingThread* service) {
  sem_post(&service->wakes);
}

void cp_waking_thread_stop(CpWakingThread* service) {
  if (service->running) {
    service->stopping = true;
    cp_waking_thread_wake(service);
    pthread_join(service->thread, NULL);
    sem_destroy(&service->wakes);
    service->running = false;
  }
}

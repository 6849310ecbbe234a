// A thread that sleeps until it is woken, does its job, and sleeps again.
#ifndef COLLAPARTE_BASE_WAKING_THREAD_H
#define COLLAPARTE_BASE_WAKING_THREAD_H

#include "collaparte/status.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
  void (*job)(void* data);
  void* data;
  pthread_t thread;
  sem_t wakes;
  atomic_bool stopping;
  bool running;
} CpWakingThread;

CpStatus cp_waking_thread_start(CpWakingThread* service, void (*job)(void* data), void* data,
                                CpError* error);

/// Has the job run at least once more. It never waits, and is real-time safe.
void cp_waking_thread_wake(CpWakingThread* service);

/// Runs the job a last time and ends the thread. It accepts a service that is all zero.
void cp_waking_thread_stop(CpWakingThread* service);

#endif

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
  pthread_t id;
  sem_t wakes;
  atomic_bool stopping;
  bool running;
} CpWakingThread;

/// A `priority` above 0 is a real-time one. Where that is not allowed, the thread runs without.
CpStatus cp_waking_thread_start(CpWakingThread* thread, void (*job)(void* data), void* data,
                                int priority, CpError* error);

/// Has the job run at least once more. It never waits, and is real-time safe.
void cp_waking_thread_wake(CpWakingThread* thread);

/// Runs the job a last time and ends the thread. It accepts a thread that is all zero.
void cp_waking_thread_stop(CpWakingThread* thread);

#endif

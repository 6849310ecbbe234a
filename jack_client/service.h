// A thread that sleeps until it is woken, does its job, and sleeps again.
#ifndef COLLAPARTE_JACK_CLIENT_SERVICE_H
#define COLLAPARTE_JACK_CLIENT_SERVICE_H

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
} CpService;

CpStatus cp_service_start(CpService* service, void (*job)(void* data), void* data, CpError* error);

/// Has the job run at least once more. It never waits, and is real-time safe.
void cp_service_wake(CpService* service);

/// Runs the job a last time and ends the thread. It accepts a service that is all zero.
void cp_service_stop(CpService* service);

#endif

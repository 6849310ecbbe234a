// A queue of numbered jobs, which the cores take in order, within a budget of memory.
#ifndef COLLAPARTE_OFFLINE_JOB_QUEUE_H
#define COLLAPARTE_OFFLINE_JOB_QUEUE_H

#include "collaparte/cores.h"

typedef struct {
  size_t n_jobs;
  void (*run)(void* context, size_t job);
  void* context;

  /// If not NULL, a job waits until its memory fits in the budget, or until it would run alone.
  size_t (*bytes)(const void* context, size_t job);
  size_t budget_bytes;
} CpJobQueue;

/// Starts the jobs in order, and returns when all are done.
void cp_job_queue_run(const CpJobQueue* jobs);

#endif

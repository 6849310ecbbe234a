// Runs numbered jobs on several threads.
#ifndef COLLAPARTE_IO_POOL_H
#define COLLAPARTE_IO_POOL_H

#include "collaparte/cores.h"

typedef struct {
  size_t n_jobs;
  size_t n_threads; ///< The most to use, counting the caller's
  void (*run)(void* context, size_t job);
  void* context;

  /// If not NULL, a job waits until its memory fits in the budget, or until it would run alone.
  size_t (*bytes)(const void* context, size_t job);
  size_t budget_bytes;
} CpPool;

/// Starts the jobs in order, and returns when all are done.
void cp_pool_run(const CpPool* pool);

#endif

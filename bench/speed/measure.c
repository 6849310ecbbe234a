#include "bench/speed/measure.h"

#include "collaparte/cores.h"
#include "tests/support/require.h"

#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

static int compare_values(const void* first, const void* second) {
  const double a = *(const double*)first;
  const double b = *(const double*)second;
  return (a > b) - (a < b);
}

double cp_quantile(double* values, size_t count, double share) {
  qsort(values, count, sizeof *values, compare_values);
  return values[(size_t)fmax(ceil(share * (double)count) - 1, 0)];
}

void cp_print_row(double value, const char* name, ...) {
  va_list arguments;
  va_start(arguments, name);
  vprintf(name, arguments);
  va_end(arguments);
  printf(value < 1000 ? "\t%.4g\n" : "\t%.0f\n", value);
  cp_require(fflush(stdout) == 0, "cannot write the results");
}

typedef struct {
  CpJob* job;
  void* context;
  size_t n_jobs;
  atomic_size_t next;
} Queue;

static void* work(void* argument) {
  Queue* const queue = argument;
  for (size_t i = queue->next++; i < queue->n_jobs; i = queue->next++) {
    queue->job(queue->context, i);
  }
  return NULL;
}

void cp_run_jobs(CpJob* job, void* context, size_t n_jobs, size_t n_threads) {
  Queue queue = {job, context, n_jobs, 0};
  n_threads = n_threads ? n_threads : cp_core_count();
  pthread_t* const threads = cp_allocate(n_threads, sizeof *threads);
  for (size_t i = 0; i < n_threads; ++i) {
    cp_require(pthread_create(&threads[i], NULL, work, &queue) == 0, "cannot start a thread");
  }
  for (size_t i = 0; i < n_threads; ++i) {
    pthread_join(threads[i], NULL);
  }
  free(threads);
}

#include "io/pool.h"

#include <pthread.h>
#include <sched.h>

enum {
  MAX_THREADS = CPU_SETSIZE
};

typedef struct {
  const CpPool* pool;
  pthread_mutex_t lock; ///< Guards what follows
  pthread_cond_t job_done;
  size_t next;
  size_t used_bytes;
} Queue;

static void* work(void* data) {
  Queue* const queue = data;
  const CpPool* const pool = queue->pool;
  pthread_mutex_lock(&queue->lock);
  while (queue->next < pool->n_jobs) {
    const size_t job = queue->next;
    const size_t bytes = pool->bytes ? pool->bytes(pool->context, job) : 0;
    if (queue->used_bytes > 0 && queue->used_bytes + bytes > pool->budget_bytes) {
      pthread_cond_wait(&queue->job_done, &queue->lock);
      continue;
    }
    queue->next += 1;
    queue->used_bytes += bytes;
    pthread_mutex_unlock(&queue->lock);
    pool->run(pool->context, job);
    pthread_mutex_lock(&queue->lock);
    queue->used_bytes -= bytes;
    pthread_cond_broadcast(&queue->job_done);
  }
  pthread_mutex_unlock(&queue->lock);
  return NULL;
}

void cp_pool_run(const CpPool* pool) {
  Queue queue = {
      .pool = pool, .lock = PTHREAD_MUTEX_INITIALIZER, .job_done = PTHREAD_COND_INITIALIZER};
  pthread_t threads[MAX_THREADS];
  size_t n_started = 0;
  // If a thread cannot be started, the others do its share.
  while (n_started + 1 < pool->n_threads && n_started + 1 < pool->n_jobs &&
         n_started < MAX_THREADS && pthread_create(&threads[n_started], NULL, work, &queue) == 0) {
    ++n_started;
  }
  work(&queue);
  for (size_t i = 0; i < n_started; ++i) {
    pthread_join(threads[i], NULL);
  }
}

#include "offline/job_queue.h"

#include <pthread.h>
#include <sys/param.h>

typedef struct {
  const CpJobQueue* jobs;
  pthread_mutex_t lock; ///< Guards what follows
  pthread_cond_t job_done;
  size_t next;
  size_t used_bytes;
} Queue;

static void work(void* data, CpPiece core) {
  (void)core;
  Queue* const queue = data;
  const CpJobQueue* const jobs = queue->jobs;
  pthread_mutex_lock(&queue->lock);
  while (queue->next < jobs->n_jobs) {
    const size_t job = queue->next;
    const size_t bytes = jobs->bytes ? jobs->bytes(jobs->context, job) : 0;
    if (queue->used_bytes > 0 && queue->used_bytes + bytes > jobs->budget_bytes) {
      pthread_cond_wait(&queue->job_done, &queue->lock);
      continue;
    }
    queue->next += 1;
    queue->used_bytes += bytes;
    pthread_mutex_unlock(&queue->lock);
    jobs->run(jobs->context, job);
    pthread_mutex_lock(&queue->lock);
    queue->used_bytes -= bytes;
    pthread_cond_broadcast(&queue->job_done);
  }
  pthread_mutex_unlock(&queue->lock);
}

void cp_job_queue_run(const CpJobQueue* jobs) {
  Queue queue = {
      .jobs = jobs, .lock = PTHREAD_MUTEX_INITIALIZER, .job_done = PTHREAD_COND_INITIALIZER};
  cp_share_work(MIN(jobs->n_jobs, cp_core_count()), 1, work, &queue);
}

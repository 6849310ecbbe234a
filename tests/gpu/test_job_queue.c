// The queue of jobs: its threads and its budget.
#include "offline/job_queue.h"
#include "tests/harness.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  N_THREADS = 4, // As main() asks
  BUDGET_BYTES = 10,
};

static const size_t SIZES[] = {6, 5, 4, 30, 3, 3, 3, 3, 9, 1, 1, 1};

typedef struct {
  atomic_int runs[CP_COUNT(SIZES)];
  atomic_size_t used_bytes;
  atomic_int n_overdrawn;
} Tally;

static size_t size_of(const void* context, size_t job) {
  (void)context;
  return SIZES[job];
}

static void spend(void* context, size_t job) {
  Tally* const tally = context;
  const size_t used_bytes = atomic_fetch_add(&tally->used_bytes, SIZES[job]) + SIZES[job];
  tally->n_overdrawn += used_bytes > BUDGET_BYTES && used_bytes > SIZES[job];
  tally->runs[job] += 1;
  usleep(5000);
  tally->used_bytes -= SIZES[job];
}

static void each_job_runs_once_within_the_budget_or_alone(void** state) {
  (void)state;
  Tally tally = {0};
  cp_job_queue_run(&(CpJobQueue){CP_COUNT(SIZES), spend, &tally, size_of, BUDGET_BYTES});
  assert_int_equal(tally.n_overdrawn, 0);
  for (size_t i = 0; i < CP_COUNT(SIZES); ++i) {
    assert_int_equal(tally.runs[i], 1);
  }
}

typedef struct {
  pthread_barrier_t barrier;
  atomic_int n_met;
} Meeting;

static void meet(void* context, size_t job) {
  (void)job;
  Meeting* const meeting = context;
  pthread_barrier_wait(&meeting->barrier);
  meeting->n_met += 1;
}

static void jobs_run_together(void** state) {
  (void)state;
  Meeting meeting = {0};
  pthread_barrier_init(&meeting.barrier, NULL, N_THREADS);
  cp_job_queue_run(&(CpJobQueue){.n_jobs = N_THREADS, .run = meet, .context = &meeting});
  pthread_barrier_destroy(&meeting.barrier);
  assert_int_equal(meeting.n_met, N_THREADS);
}

int main(void) {
  setenv("OMP_NUM_THREADS", "4", 1);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_job_runs_once_within_the_budget_or_alone),
      cmocka_unit_test(jobs_run_together),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

// The sharing of work among cores.
#include "gpu/cores.h"
#include "tests/harness.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  N_CORES = 5, // As main() asks, whatever the machine has
  MAX_ITEMS = 300,
};

typedef struct {
  int visits[MAX_ITEMS];
  atomic_bool is_busy[N_CORES];
  atomic_bool has_clashed;
} Tally;

static void visit(void* context, CpPiece piece) {
  Tally* const tally = context;
  if (piece.core >= N_CORES || atomic_exchange(&tally->is_busy[piece.core], true)) {
    tally->has_clashed = true;
    return;
  }
  for (size_t i = piece.first; i < piece.end; ++i) {
    ++tally->visits[i];
  }
  if (piece.first % 97 == 96) { // Long enough for the others to go to sleep
    usleep(1500);
  }
  tally->is_busy[piece.core] = false;
}

static void* count_faults(void* n_faults) {
  for (size_t count = 0; count < MAX_ITEMS; ++count) {
    Tally tally = {.has_clashed = false};
    cp_share_work(count, count % 11, visit, &tally);
    for (size_t i = 0; i < MAX_ITEMS; ++i) {
      *(int*)n_faults += tally.has_clashed || tally.visits[i] != (i < count);
    }
  }
  return NULL;
}

static void each_item_is_done_once_though_two_threads_call(void** state) {
  (void)state;
  int n_faults[2] = {0};
  pthread_t other;
  assert_int_equal(pthread_create(&other, NULL, count_faults, &n_faults[1]), 0);
  count_faults(&n_faults[0]); // Each job starts the threads anew
  cp_cores_retain();
  count_faults(&n_faults[0]);
  cp_cores_release();
  pthread_join(other, NULL);
  assert_int_equal(n_faults[0] + n_faults[1], 0);
}

/// Returns only if all the pieces run at once.
static void meet(void* n_arrived, CpPiece piece) {
  (void)piece;
  for (++*(atomic_int*)n_arrived; *(atomic_int*)n_arrived < N_CORES;) {
    usleep(100);
  }
}

static void sleeping_helpers_join_in_and_a_child_has_its_own(void** state) {
  (void)state;
  atomic_int n_arrived = 0;
  cp_cores_retain();
  cp_share_work(N_CORES, 1, meet, &n_arrived);
  n_arrived = 0;
  usleep(20000);
  cp_share_work(N_CORES, 1, meet, &n_arrived);
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    n_arrived = 0;
    cp_share_work(N_CORES, 1, meet, &n_arrived);
    _exit(EXIT_SUCCESS);
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  cp_cores_release();
  assert_int_equal(status, 0);
}

int main(void) {
  setenv("OMP_NUM_THREADS", "5", 1);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_item_is_done_once_though_two_threads_call),
      cmocka_unit_test(sleeping_helpers_join_in_and_a_child_has_its_own),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

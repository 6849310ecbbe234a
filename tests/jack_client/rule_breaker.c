// rule_breaker CALLBACK FOUL: a JACK client that breaks one real-time rule, for the
// realtime_checker to catch.
#include "tests/jack_client/listener.h"
#include "tests/support/require.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char* where;
static const char* foul;
static sem_t calls;

static void commit_in(const char* callback) {
  static pthread_mutex_t idle = PTHREAD_MUTEX_INITIALIZER;
  static void* volatile block;
  if (strcmp(callback, where) != 0) {
    return;
  }
  if (strcmp(foul, "malloc") == 0) {
    block = malloc(1);
    free(block);
  } else if (strcmp(foul, "mutex") == 0) {
    pthread_mutex_lock(&idle);
    pthread_mutex_unlock(&idle);
  } else if (strcmp(foul, "printf") == 0) {
    printf("%p", block);
  } else if (strcmp(foul, "write") == 0) {
    (void)!write(STDOUT_FILENO, "", 1);
  } else if (strcmp(foul, "sleep") == 0) {
    usleep(1);
  } else if (strcmp(foul, "syscall") == 0) {
    syscall(SYS_sched_yield);
  }
  sem_post(&calls);
}

static int process(jack_nframes_t n_frames, void* data) {
  (void)n_frames, (void)data;
  commit_in("process");
  return 0;
}

static void publish(jack_transport_state_t state, jack_nframes_t n_frames,
                    jack_position_t* position, int is_new, void* data) {
  (void)state, (void)n_frames, (void)position, (void)is_new, (void)data;
  commit_in("timebase");
}

int main(int argc, char** argv) {
  cp_require(argc == 3, "usage: rule_breaker CALLBACK FOUL");
  where = argv[1];
  foul = argv[2];
  sem_init(&calls, 0, 0);
  jack_client_t* const client = cp_join_apart("rule_breaker");
  cp_require(client && !jack_set_timebase_callback(client, false, publish, NULL) &&
                 !cp_graph_activate(client, process, NULL, NULL),
             "cannot join the graph");
  jack_transport_start(client);
  sem_wait(&calls);
  return jack_client_close(client);
}

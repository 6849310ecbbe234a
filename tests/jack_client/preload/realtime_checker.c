// Reports a JACK process or timebase callback that allocates, locks, prints or enters the kernel.
// The kernel itself tells of the last, and leaves the call undone, so no I/O and no blocking call
// can slip by. Waking a thread by sem_post() is the one thing allowed. At the exit it sums up.
#include "tests/jack_client/preload/next.h"

#include <jack/jack.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
  MAX_CLIENTS = 16,
};

typedef struct {
  JackProcessCallback process;
  JackTimebaseCallback timebase;
  void* data;
} Callback;

// The kernel reads this at each system call. Any other model of thread-local data may allocate.
static _Thread_local volatile char watching __attribute__((tls_model("initial-exec")));
static _Thread_local const char* watched __attribute__((tls_model("initial-exec")));
static atomic_int n_fouls, n_process, n_timebase;

static void check(const char* foul, const char* culprit) {
  if (watching) {
    watching = SYSCALL_DISPATCH_FILTER_ALLOW;
    dprintf(STDERR_FILENO, "realtime_checker: the %s callback %s (%s)\n", watched, foul, culprit);
    n_fouls += 1;
  }
}

static void on_system_call(int signal, siginfo_t* info, void* context) {
  (void)signal, (void)context;
  char number[16];
  snprintf(number, sizeof number, "number %d", info->si_syscall);
  check("makes a system call", number);
}

static void watch(const char* callback) {
  if (n_fouls > 0) {
    return;
  }
  if (!watched) {
    sigset_t trap;
    sigemptyset(&trap);
    sigaddset(&trap, SIGSYS);
    pthread_sigmask(SIG_UNBLOCK, &trap, NULL);
    sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = on_system_call, .sa_flags = SA_SIGINFO},
              NULL);
    prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0, 0, &watching);
  }
  watched = callback;
  watching = SYSCALL_DISPATCH_FILTER_BLOCK;
}

static int process(jack_nframes_t n_frames, void* data) {
  const Callback* const callback = data;
  watch("process");
  const int result = callback->process(n_frames, callback->data);
  watching = SYSCALL_DISPATCH_FILTER_ALLOW;
  n_process += 1;
  return result;
}

static void timebase(jack_transport_state_t state, jack_nframes_t n_frames,
                     jack_position_t* position, int is_new, void* data) {
  const Callback* const callback = data;
  watch("timebase");
  callback->timebase(state, n_frames, position, is_new, callback->data);
  watching = SYSCALL_DISPATCH_FILTER_ALLOW;
  n_timebase += 1;
}

/// For a host of the tests that has no JACK: watches one call, as if it were a process callback.
CP_API void cp_realtime_check(JackProcessCallback callback, jack_nframes_t n_frames, void* data);

void cp_realtime_check(JackProcessCallback callback, jack_nframes_t n_frames, void* data) {
  process(n_frames, &(Callback){callback, NULL, data});
}

static Callback* keep(Callback callback) {
  static Callback kept[MAX_CLIENTS];
  static int count;
  if (count == MAX_CLIENTS) {
    abort();
  }
  kept[count] = callback;
  return &kept[count++];
}

CP_API int jack_set_process_callback(jack_client_t* client, JackProcessCallback process_callback,
                                     void* arg) {
  return CP_NEXT(jack_set_process_callback)(client, process,
                                            keep((Callback){process_callback, NULL, arg}));
}

CP_API int jack_set_timebase_callback(jack_client_t* client, int conditional,
                                      JackTimebaseCallback timebase_callback, void* arg) {
  return CP_NEXT(jack_set_timebase_callback)(client, conditional, timebase,
                                             keep((Callback){NULL, timebase_callback, arg}));
}

__attribute__((destructor)) static void sum_up(void) {
  dprintf(STDERR_FILENO, "realtime_checker: %s in %d process and %d timebase calls\n",
          n_fouls ? "a foul" : "no foul", n_process, n_timebase);
}

// Each stand-in has a name of its own in C, and the hidden function's for the linker. Those
// functions take at most four integers or pointers, so one type passes on the arguments of all.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration
#define STAND_IN(name) CP_API void* stand_in_##name(void* a, void* b, void* c, void* d)
#define FORBID(name, foul)                                                                         \
  STAND_IN(name) __asm__(#name);                                                                   \
  STAND_IN(name) {                                                                                 \
    check(foul, #name);                                                                            \
    return CP_NEXT_AS(stand_in_##name, #name)(a, b, c, d);                                         \
  }

FORBID(malloc, "allocates")
FORBID(calloc, "allocates")
FORBID(realloc, "allocates")
FORBID(reallocarray, "allocates")
FORBID(aligned_alloc, "allocates")
FORBID(memalign, "allocates")
FORBID(posix_memalign, "allocates")
FORBID(strdup, "allocates")

/// Looking up the real one can itself free something, while the program starts. That is let leak.
CP_API void stand_in_free(void* block) __asm__("free");
void stand_in_free(void* block) {
  static void (*_Atomic release)(void*);
  static atomic_bool is_sought;
  check("allocates", "free");
  if (!release && !atomic_exchange(&is_sought, true)) {
    release = CP_NEXT(free);
  }
  if (release) {
    release(block);
  }
}

// These stay out of the kernel until the day that they have to wait.
FORBID(pthread_mutex_lock, "locks")
FORBID(pthread_mutex_trylock, "locks")
FORBID(pthread_mutex_timedlock, "locks")
FORBID(pthread_rwlock_rdlock, "locks")
FORBID(pthread_rwlock_wrlock, "locks")
FORBID(pthread_spin_lock, "locks")
FORBID(mtx_lock, "locks")
FORBID(sem_wait, "locks")
FORBID(sem_timedwait, "locks")

// And these until their buffer is full.
FORBID(fputc, "prints")
FORBID(fputs, "prints")
FORBID(fwrite, "prints")
FORBID(putc, "prints")
FORBID(putchar, "prints")
FORBID(puts, "prints")
FORBID(vfprintf, "prints")
FORBID(vprintf, "prints")

#define FORBID_PRINTF(name, stream, ...)                                                           \
  CP_API int stand_in_##name(__VA_ARGS__, ...) __asm__(#name);                                     \
  int stand_in_##name(__VA_ARGS__, ...) {                                                          \
    check("prints", #name);                                                                        \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    const int result = CP_NEXT(vfprintf)(stream, format, arguments);                               \
    va_end(arguments);                                                                             \
    return result;                                                                                 \
  }

FORBID_PRINTF(printf, stdout, const char* format)
FORBID_PRINTF(fprintf, stream, FILE* stream, const char* format)

CP_API int stand_in_sem_post(sem_t* semaphore) __asm__("sem_post");
int stand_in_sem_post(sem_t* semaphore) {
  const char before = watching;
  watching = SYSCALL_DISPATCH_FILTER_ALLOW;
  const int result = CP_NEXT(sem_post)(semaphore);
  watching = before;
  return result;
}

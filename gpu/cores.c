// The one thread pool.
//
// Each core has a lane of a job's pieces, so that a repeated job finds its data in that core's
// cache. Once its own lane is empty it helps with the others.
//
// OpenMP's teams would not do. They wait for every thread at each end of a job, by spinning for
// milliseconds on a core that the awaited thread may need, and only the environment can stop that.
#include "gpu/cores.h"

#include "base/memory.h"
#include "base/monotonic.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  MAX_CORES = 256,
  OPEN = 1 << 16, // In the gate, above the count of the helpers that are inside
};

// Waking a thread takes some 50 µs, so a short wait is spent awake.
static const double HELPER_PATIENCE_S = 1e-3;
static const double CALLER_PATIENCE_S = 2e-4;

typedef struct {
  size_t count, grain, n_pieces, n_lanes;
  CpPieceWork* work;
  void* context;
} Job;

typedef struct {
  _Alignas(CP_CACHE_LINE) atomic_size_t n_taken;
  pthread_t helper; // The first lane is the caller's
} Lane;

static struct {
  _Alignas(CP_CACHE_LINE) atomic_uint turn; // Counts the jobs
  atomic_uint n_asleep;
  Job job; // Helpers read it only from inside the gate
  _Alignas(CP_CACHE_LINE) atomic_uint gate;
  atomic_bool is_caller_asleep, is_closing;
  size_t n_cores, n_helpers;
  pthread_mutex_t lock; // The caller's
  size_t n_users;
  pthread_mutex_t users_lock;
  Lane lanes[MAX_CORES];
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .users_lock = PTHREAD_MUTEX_INITIALIZER};

static void sleep_while(atomic_uint* word, unsigned value) {
  syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

static void wake(atomic_uint* word) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static void do_piece(const Job* job, size_t index, size_t core) {
  const size_t first = index * job->grain;
  job->work(job->context, (CpPiece){first, first + MIN(job->grain, job->count - first), core});
}

static void empty_lanes(size_t core) {
  const Job job = pool.job;
  for (size_t i = 0; i < job.n_lanes && core < job.n_lanes; ++i) {
    const size_t lane = (core + i) % job.n_lanes;
    const size_t first = lane * job.n_pieces / job.n_lanes;
    const size_t length = (lane + 1) * job.n_pieces / job.n_lanes - first;
    atomic_size_t* const n_taken = &pool.lanes[lane].n_taken;
    for (size_t next; *n_taken < length && (next = (*n_taken)++) < length;) {
      do_piece(&job, first + next, core);
    }
  }
}

static unsigned await_job(unsigned last_turn) {
  for (const double until_s = cp_now_s() + HELPER_PATIENCE_S; pool.turn == last_turn;) {
    if (cp_now_s() < until_s) {
      sched_yield();
    } else {
      ++pool.n_asleep;
      sleep_while(&pool.turn, last_turn);
      --pool.n_asleep;
    }
  }
  return pool.turn;
}

static void* help(void* lane) {
  for (unsigned turn = pool.turn; !pool.is_closing; turn = await_job(turn)) {
    if (pool.gate++ & OPEN) {
      empty_lanes((size_t)((Lane*)lane - pool.lanes));
    }
    if (--pool.gate == 0 && pool.is_caller_asleep) {
      wake(&pool.gate);
    }
  }
  return NULL;
}

static void await_helpers(void) {
  const double until_s = cp_now_s() + CALLER_PATIENCE_S;
  for (unsigned n_inside; (n_inside = pool.gate) > 0;) {
    if (cp_now_s() > until_s) {
      pool.is_caller_asleep = true;
      sleep_while(&pool.gate, n_inside);
      pool.is_caller_asleep = false;
    }
  }
}

// A child of fork() has none of them.
static void forget_helpers(void) {
  pool.n_helpers = 0;
  pool.n_asleep = 0;
  pool.gate = 0;
  pool.is_closing = false;
  pthread_mutex_init(&pool.users_lock, NULL);
}

static void set_up(void) {
  pthread_atfork(NULL, NULL, forget_helpers);
  const char* const setting = getenv("OMP_NUM_THREADS");
  const long n_wanted = setting ? strtol(setting, NULL, 10) : 0;
  cpu_set_t cores; // The call fails only if there are more than this can list
  const long n_allowed = sched_getaffinity(0, sizeof cores, &cores) ? MAX_CORES : CPU_COUNT(&cores);
  pool.n_cores = (size_t)MIN(n_wanted > 0 ? n_wanted : n_allowed, MAX_CORES);
}

size_t cp_core_count(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, set_up);
  return pool.n_cores;
}

// The lane of a helper that cannot start is emptied by the others.
static void start_helpers(size_t n_lanes) {
  for (; pool.n_helpers + 1 < n_lanes; ++pool.n_helpers) {
    Lane* const lane = &pool.lanes[pool.n_helpers + 1];
    if (pthread_create(&lane->helper, NULL, help, lane)) {
      return;
    }
  }
}

static void end_helpers(void) {
  pool.is_closing = true;
  ++pool.turn;
  wake(&pool.turn);
  for (; pool.n_helpers > 0; --pool.n_helpers) {
    pthread_join(pool.lanes[pool.n_helpers].helper, NULL);
  }
  pool.is_closing = false;
}

void cp_cores_retain(void) {
  pthread_mutex_lock(&pool.users_lock);
  ++pool.n_users;
  pthread_mutex_unlock(&pool.users_lock);
}

void cp_cores_release(void) {
  pthread_mutex_lock(&pool.users_lock);
  if (--pool.n_users == 0 && pool.n_helpers > 0) {
    end_helpers();
  }
  pthread_mutex_unlock(&pool.users_lock);
}

void cp_share_work(size_t count, size_t grain, CpPieceWork* work, void* context) {
  Job job = {count, MAX(grain, 1), .work = work, .context = context};
  job.n_pieces = count ? (count - 1) / job.grain + 1 : 0;
  job.n_lanes = MIN(job.n_pieces, cp_core_count());
  if (job.n_lanes < 2 || pthread_mutex_trylock(&pool.lock)) {
    for (size_t i = 0; i < job.n_pieces; ++i) {
      do_piece(&job, i, 0);
    }
    return;
  }
  cp_cores_retain();
  pool.job = job;
  for (size_t i = 0; i < job.n_lanes; ++i) {
    atomic_store_explicit(&pool.lanes[i].n_taken, 0, memory_order_relaxed);
  }
  pool.gate += OPEN;
  ++pool.turn;
  if (pool.n_asleep) {
    wake(&pool.turn);
  }
  start_helpers(job.n_lanes);
  empty_lanes(0);
  pool.gate -= OPEN;
  await_helpers();
  cp_cores_release();
  pthread_mutex_unlock(&pool.lock);
}

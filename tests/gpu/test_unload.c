// A plugin host that loads the shared library, runs each array tool and unloads it.
#include "collaparte/collaparte.h"
#include "tests/harness.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  SIDE = 1024,
  N_VALUES = SIDE * SIDE,
};

static void* library;
static float in[N_VALUES], out[2][N_VALUES];

#define CALL(name, ...) ((__typeof__(name)*)dlsym(library, #name))(__VA_ARGS__)

static int count_threads(void) {
  DIR* const tasks = opendir("/proc/self/task");
  assert_non_null(tasks);
  int count = 0;
  for (const struct dirent* entry; (entry = readdir(tasks));) {
    count += entry->d_name[0] != '.';
  }
  closedir(tasks);
  return count;
}

// Each of these gives the number of threads while its plan is in use.

static int use_haar(void) {
  CpHaar* plan = NULL;
  assert_int_equal(CALL(cp_haar_new, &(CpHaarOptions){.width = SIDE, .height = SIDE}, &plan, NULL),
                   CP_OK);
  assert_int_equal(CALL(cp_haar_run, plan, in, out[0], NULL, NULL), CP_OK);
  const int n_threads = count_threads();
  CALL(cp_haar_free, plan);
  return n_threads;
}

static int use_stats(void) {
  CpStatsPlan* plan = NULL;
  CpStats stats;
  assert_int_equal(CALL(cp_stats_new, &(CpStatsOptions){.width = N_VALUES}, &plan, NULL), CP_OK);
  assert_int_equal(CALL(cp_stats_run, plan, in, &stats, NULL, NULL, NULL), CP_OK);
  const int n_threads = count_threads();
  CALL(cp_stats_free, plan);
  return n_threads;
}

static int use_spectrogram(void) {
  const CpSpectrogramOptions options = {.rate_hz = 1, .segment = 256};
  CpSpectrogram* plan = NULL;
  assert_int_equal(CALL(cp_spectrogram_new, &options, &plan, NULL), CP_OK);
  assert_int_equal(CALL(cp_spectrogram_run, plan, in, N_VALUES, out[0], NULL, NULL), CP_OK);
  const int n_threads = count_threads();
  CALL(cp_spectrogram_free, plan);
  return n_threads;
}

static int use_clean(void) {
  const CpCleanOptions options = {SIDE / 4, SIDE / 4, &(float){1}, 1, 1, .gain = 1};
  CpClean* plan = NULL;
  assert_int_equal(CALL(cp_clean_new, &options, &plan, NULL), CP_OK);
  const int n_threads = count_threads();
  CALL(cp_clean_free, plan);
  return n_threads;
}

/// The kernel lists a thread for a moment after it has been joined.
static int count_threads_down_to(int least) {
  for (int i = 0; i < 1000 && count_threads() > least; ++i) {
    usleep(1000);
  }
  return count_threads();
}

static void no_thread_outlives_its_plan(void** state) {
  (void)state;
  int (*const uses[])(void) = {use_haar, use_stats, use_spectrogram, use_clean};
  const int n_own = count_threads();
  for (size_t i = 0; i < CP_COUNT(uses); ++i) {
    library = dlopen(CP_LIBRARY, RTLD_NOW);
    assert_non_null(library);
    assert_true(uses[i]() > n_own);
    assert_int_equal(count_threads_down_to(n_own), n_own);
    assert_int_equal(dlclose(library), 0);
    assert_null(dlopen(CP_LIBRARY, RTLD_NOW | RTLD_NOLOAD));
  }
}

int main(void) {
  setenv("OMP_NUM_THREADS", "3", 1);
  // FFTW keeps its planner's tables for good, and a leak checker must still find them.
  dlopen("libfftw3f.so.3", RTLD_NOW);
  const struct CMUnitTest tests[] = {cmocka_unit_test(no_thread_outlives_its_plan)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "bench/speed/device.h"

#include "bench/speed/measure.h"
#include "tests/support/require.h"

#include <string.h>

#ifdef CP_BENCH_CUDA
#include "bench/speed/device_cuda.h"
#define IF_GPU(bench, statement)                                                                   \
  if ((bench)->device.kind == CP_DEVICE_GPU) {                                                     \
    cp_card_select((bench)->device.index);                                                         \
    statement;                                                                                     \
  }
#else
#define IF_GPU(bench, statement) (void)(bench)
#endif

enum {
  ALIGNMENT = 256 // As on a GPU
};

void* cp_device_allocate(const CpBench* bench, size_t bytes) {
  IF_GPU(bench, return cp_card_allocate(bytes));
  void* memory = NULL;
  cp_require(posix_memalign(&memory, ALIGNMENT, bytes) == 0, "out of memory");
  return memory;
}

void cp_device_free(const CpBench* bench, void* memory) {
  IF_GPU(bench, cp_card_free(memory); return );
  free(memory);
}

void cp_device_copy(const CpBench* bench, void* to, const void* from, size_t bytes) {
  IF_GPU(bench, cp_card_copy(to, from, bytes); return );
  memcpy(to, from, bytes);
}

static void time_runs(const CpBench* bench, CpWork* work, void* context, size_t n_runs,
                      double* times_ms) {
  IF_GPU(bench, cp_card_time(work, context, n_runs, times_ms); return );
  work(context, NULL);
  for (size_t i = 0; i < n_runs; ++i) {
    const double start_s = cp_now_s();
    work(context, NULL);
    times_ms[i] = 1e3 * (cp_now_s() - start_s);
  }
}

double cp_device_time_ms(const CpBench* bench, CpWork* work, void* context, size_t n_runs) {
  double* const times_ms = cp_allocate(n_runs, sizeof *times_ms);
  time_runs(bench, work, context, n_runs, times_ms);
  const double median_ms = cp_quantile(times_ms, n_runs, 0.5);
  free(times_ms);
  return median_ms;
}

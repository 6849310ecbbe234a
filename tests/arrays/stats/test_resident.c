// Values and results that stay on the GPU, on the caller's stream.
#include "tests/arrays/stats/case.h"

#include "tests/support/gpu.h"

#include <cuda_runtime_api.h>

static void* allocate(size_t bytes) {
  void* memory = NULL;
  assert_int_equal(cudaMalloc(&memory, bytes), cudaSuccess);
  return memory;
}

// The array starts one value past an aligned address, and ends where its memory does.
static void check_on_device(CpStatsOptions options, const void* values) {
  const size_t size = cp_element_bytes(options.type);
  const size_t bytes = cp_case_count(options) * size;
  CpStatsPlan* const plan = cp_case_plan(options);
  const size_t n_results = options.n_batches + cp_stats_tiling(plan).count;
  const size_t result_bytes = n_results * sizeof(CpStats);
  char* const input = allocate(size + bytes);
  CpStats* const output = allocate(result_bytes);
  CpStats* const results = cp_allocate(2, result_bytes);
  cudaStream_t stream = NULL;
  assert_int_equal(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);

  cudaMemcpyAsync(input + size, values, bytes, cudaMemcpyDefault, stream);
  assert_int_equal(
      cp_stats_run(plan, input + size, output, output + options.n_batches, stream, NULL), CP_OK);
  cudaMemcpyAsync(results, output, result_bytes, cudaMemcpyDefault, stream);
  assert_int_equal(cudaStreamSynchronize(stream), cudaSuccess);
  cp_case_compare(options, values, results, results + options.n_batches);

  CpStats* const again = results + n_results;
  assert_int_equal(cp_stats_run(plan, input + size, again, again + options.n_batches, stream, NULL),
                   CP_OK);
  assert_memory_equal(again, results, result_bytes);
  assert_int_equal(cp_stats_run(plan, values, output, NULL, stream, NULL), CP_ERR_ARGUMENT);

  cudaStreamDestroy(stream);
  cudaFree(input);
  cudaFree(output);
  free(results);
  cp_stats_free(plan);
}

static void device_arrays_match_the_definition(void** state) {
  (void)state;
  static const CpStatsOptions cases[] = {
      {.width = 1031, .height = 67, .n_batches = 2, .offset = 9, .sigma = 3},
      {.width = 70001, .n_batches = 1, .sigma = 1.5},
      {.width = 70001, .n_batches = 1},
      {.width = 8, .height = 8, .n_batches = 41, .sigma = 2},
      {.width = 3, .height = 3001, .depth = 2, .n_batches = 3, .offset = 1, .sigma = 3},
  };
  for (size_t k = 0; k < CP_COUNT(cases); ++k) {
    CpStatsOptions options = cases[k];
    const size_t count = cp_case_count(options);
    float* const narrow = cp_case_noise(count, 1);
    double* const wide = cp_allocate(count, sizeof *wide);
    for (size_t i = 0; i < count; ++i) {
      wide[i] = 1e7 + 0.01 * narrow[i];
    }
    check_on_device(options, narrow);
    options.type = CP_FLOAT64;
    check_on_device(options, wide);
    free(narrow);
    free(wide);
  }
}

// More batches than multiprocessors, whose tails take more shared memory than is given unasked.
static void long_batches_are_clipped_whole(void** state) {
  (void)state;
  const CpStatsOptions options = {.width = 150001, .n_batches = 171, .sigma = 3};
  float* const values = cp_case_noise(cp_case_count(options), 2);
  check_on_device(options, values);
  free(values);
}

static void more_than_2_to_the_32_values_are_reached(void** state) {
  (void)state;
  const size_t count = ((size_t)1 << 32) + 1001;
  float* values = NULL;
  if (cudaMalloc((void**)&values, count * sizeof *values) != cudaSuccess) {
    skip();
  }
  const float last = 5;
  cudaMemset(values, 0, count * sizeof *values);
  cudaMemcpy(values + count - 1, &last, sizeof last, cudaMemcpyDefault);
  const CpStats plain = {last / (double)count, last / sqrt((double)count), count, 0, last};
  const CpStats clipped = {0, 0, count - 1, 0, 0};
  for (int sigma = 0; sigma <= 3; sigma += 3) {
    CpStatsPlan* const plan = cp_case_plan((CpStatsOptions){.width = count, .sigma = sigma});
    CpStats stats;
    assert_int_equal(cp_stats_run(plan, values, &stats, NULL, NULL, NULL), CP_OK);
    cp_assert_same_stats(stats, sigma ? clipped : plain);
    cp_stats_free(plan);
  }
  cudaFree(values);
}

int main(int argc, char** argv) {
  cp_skip_without_gpu();
  cp_case_use((CpDevice){CP_DEVICE_GPU, 0});
  cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(device_arrays_match_the_definition),
      cmocka_unit_test(long_batches_are_clipped_whole),
      cmocka_unit_test(more_than_2_to_the_32_values_are_reached),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

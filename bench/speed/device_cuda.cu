#include "bench/speed/device_cuda.h"

#include <cuda_runtime.h>
#include <err.h>
#include <stdlib.h>
#include <vector>

static void require(cudaError_t result) {
  if (result != cudaSuccess) {
    errx(EXIT_FAILURE, "the GPU failed: %s", cudaGetErrorString(result));
  }
}

void cp_card_select(int index) {
  require(cudaSetDevice(index));
}

void* cp_card_allocate(size_t bytes) {
  void* memory = nullptr;
  require(cudaMalloc(&memory, bytes));
  return memory;
}

void cp_card_free(void* memory) {
  require(cudaFree(memory));
}

void cp_card_copy(void* to, const void* from, size_t bytes) {
  require(cudaDeviceSynchronize());
  require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  require(cudaDeviceSynchronize());
}

void cp_card_time(CpWork* work, void* context, size_t n_runs, double* times_ms) {
  cudaStream_t stream;
  require(cudaStreamCreate(&stream));
  std::vector<cudaEvent_t> ends(n_runs + 1); // The first is that of the warm-up
  for (cudaEvent_t& end : ends) {
    require(cudaEventCreate(&end));
  }
  for (cudaEvent_t end : ends) {
    work(context, stream);
    require(cudaEventRecord(end, stream));
  }
  require(cudaStreamSynchronize(stream));
  for (size_t i = 0; i < n_runs; ++i) {
    float ms = 0;
    require(cudaEventElapsedTime(&ms, ends[i], ends[i + 1]));
    times_ms[i] = ms;
  }
  for (cudaEvent_t end : ends) {
    require(cudaEventDestroy(end));
  }
  require(cudaStreamDestroy(stream));
}

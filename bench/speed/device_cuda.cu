#include "bench/speed/device_cuda.h"

#include <err.h>
#include <stdlib.h>
#include <vector>

void cp_card_require(cudaError_t result) {
  if (result != cudaSuccess) {
    errx(EXIT_FAILURE, "the GPU failed: %s", cudaGetErrorString(result));
  }
}

void cp_card_select(int index) {
  cp_card_require(cudaSetDevice(index));
}

void* cp_card_allocate(size_t bytes) {
  void* memory = nullptr;
  cp_card_require(cudaMalloc(&memory, bytes));
  return memory;
}

void cp_card_free(void* memory) {
  cp_card_require(cudaFree(memory));
}

void cp_card_copy(void* to, const void* from, size_t bytes) {
  cp_card_require(cudaDeviceSynchronize());
  cp_card_require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  cp_card_require(cudaDeviceSynchronize());
}

void cp_card_time(CpWork* work, void* context, size_t n_runs, double* times_ms) {
  cudaStream_t stream;
  cp_card_require(cudaStreamCreate(&stream));
  std::vector<cudaEvent_t> ends(n_runs + 1); // The first is that of the warm-up
  for (cudaEvent_t& end : ends) {
    cp_card_require(cudaEventCreate(&end));
  }
  for (cudaEvent_t end : ends) {
    work(context, stream);
    cp_card_require(cudaEventRecord(end, stream));
  }
  cp_card_require(cudaStreamSynchronize(stream));
  for (size_t i = 0; i < n_runs; ++i) {
    float ms = 0;
    cp_card_require(cudaEventElapsedTime(&ms, ends[i], ends[i + 1]));
    times_ms[i] = ms;
  }
  for (cudaEvent_t end : ends) {
    cp_card_require(cudaEventDestroy(end));
  }
  cp_card_require(cudaStreamDestroy(stream));
}

// What every .cu file shares: errors, and reductions within a warp.
#ifndef COLLAPARTE_GPU_CUDA_CUH
#define COLLAPARTE_GPU_CUDA_CUH

#include "base/error.h"

#include <cuda_runtime.h>

enum {
  CP_WARP = 32
};

/// Returns from the calling function with any CUDA error.
#define CP_CUDA_TRY(call)                                                                          \
  do {                                                                                             \
    const cudaError_t cuda_error = (call);                                                         \
    if (cuda_error != cudaSuccess) {                                                               \
      return cuda_error;                                                                           \
    }                                                                                              \
  } while (0)

static inline CpStatus cp_cuda_status(cudaError_t result, int index, CpError* error) {
  if (result == cudaSuccess) {
    return CP_OK;
  }
  (void)cudaGetLastError(); // Or the next caller would inherit it
  return CP_FAIL(error, CP_ERR_DEVICE, "GPU %d failed: %s", index, cudaGetErrorString(result));
}

/// Sums over each `width` neighbouring threads, and gives all of them the sum.
static __device__ __forceinline__ float cp_warp_sum(float value, int width) {
  for (int distance = width / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(~0U, value, distance);
  }
  return value;
}

#endif

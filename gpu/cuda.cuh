// What every .cu file shares: errors, a queue of work, and reductions within a warp.
#ifndef COLLAPARTE_GPU_CUDA_CUH
#define COLLAPARTE_GPU_CUDA_CUH

#include "base/error.h"

#include <cuda_runtime.h>

enum {
  CP_WARP = 32,
  /// Watching memory for a result is quicker than being woken, but a late one must not cost a core.
  CP_MAX_POLLS = 500000,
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

/// The same, but if memory ran out, says that the job needs `device_bytes` in all.
static inline CpStatus cp_cuda_job_status(cudaError_t result, int index, size_t device_bytes,
                                          CpError* error) {
  const CpStatus status = cp_cuda_status(result, index, error);
  if (result != cudaErrorMemoryAllocation) {
    return status;
  }
  return CP_FAIL(error, CP_ERR_MEMORY,
                 "GPU %d is out of memory: the job needs %.1f MiB beyond CUDA's own; "
                 "free that much, or use the CPU",
                 index, (double)device_bytes / (1 << 20));
}

/// Whether a kernel was compiled for Hopper or later, and so has what those GPUs add.
template <typename Kernel> static cudaError_t cp_cuda_is_hopper_code(Kernel kernel, bool* is_so) {
  cudaFuncAttributes built;
  CP_CUDA_TRY(cudaFuncGetAttributes(&built, kernel));
  *is_so = built.ptxVersion >= 90;
  return cudaSuccess;
}

/// A stream of its own, and the means to sleep until that is idle. Zero it before opening it.
typedef struct {
  cudaStream_t stream;
  cudaEvent_t done;
} CpCudaQueue;

static inline cudaError_t cp_cuda_queue_open(CpCudaQueue* queue, int index) {
  CP_CUDA_TRY(cudaSetDevice(index));
  CP_CUDA_TRY(cudaStreamCreateWithFlags(&queue->stream, cudaStreamNonBlocking));
  return cudaEventCreateWithFlags(&queue->done, cudaEventBlockingSync | cudaEventDisableTiming);
}

static inline void cp_cuda_queue_close(const CpCudaQueue* queue) {
  if (queue->done) {
    cudaEventDestroy(queue->done);
  }
  if (queue->stream) {
    cudaStreamDestroy(queue->stream);
  }
}

static inline cudaError_t cp_cuda_upload(const CpCudaQueue* queue, const void* to, const void* from,
                                         size_t bytes) {
  return cudaMemcpyAsync((void*)to, from, bytes, cudaMemcpyHostToDevice, queue->stream);
}

static inline cudaError_t cp_cuda_sleep(const CpCudaQueue* queue) {
  CP_CUDA_TRY(cudaEventRecord(queue->done, queue->stream));
  return cudaEventSynchronize(queue->done);
}

/// Sums over each `width` neighbouring threads, and gives all of them the sum.
static __device__ __forceinline__ float cp_warp_sum(float value, int width) {
  for (int distance = width / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(~0U, value, distance);
  }
  return value;
}

static __device__ __forceinline__ float cp_warp_max(float value) {
  for (int distance = CP_WARP / 2; distance > 0; distance /= 2) {
    value = fmaxf(value, __shfl_xor_sync(~0U, value, distance));
  }
  return value;
}

#endif

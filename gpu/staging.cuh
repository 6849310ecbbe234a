// Staging buffers, through which kernels reach the arrays that a caller holds on the host.
#ifndef COLLAPARTE_GPU_STAGING_CUH
#define COLLAPARTE_GPU_STAGING_CUH

#include "gpu/cuda.cuh"

#include <stdlib.h>

/// Whether kernels can use `pointer` at the speed of device memory.
static inline bool cp_cuda_is_on_device(const void* pointer) {
  cudaPointerAttributes attributes;
  return cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess &&
         (attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged);
}

/// Makes a constant table on the device, for cudaFree(). `fill` writes it on the host, over zeros.
template <typename T, typename Fill>
static inline cudaError_t cp_cuda_new_table(const T** table, size_t count, Fill fill) {
  CP_CUDA_TRY(cudaMalloc(table, count * sizeof(T)));
  T* const values = (T*)calloc(count, sizeof(T));
  if (!values) {
    return cudaErrorMemoryAllocation;
  }
  fill(values);
  const cudaError_t result =
      cudaMemcpy((void*)*table, values, count * sizeof(T), cudaMemcpyHostToDevice);
  free(values);
  return result;
}

/// Device memory that stands in for a host array, kept from run to run. Zero it at first.
typedef struct {
  void* memory;
  size_t bytes;
} CpCudaStage;

/// Frees the memory, which waits for any work that uses it.
static inline void cp_cuda_stage_clear(CpCudaStage* stage) {
  cudaFree(stage->memory);
  *stage = {};
}

/// Makes the stage at least this large. Its contents are lost if it grows.
static inline cudaError_t cp_cuda_stage_reserve(CpCudaStage* stage, size_t bytes) {
  if (bytes > stage->bytes) {
    cp_cuda_stage_clear(stage);
    CP_CUDA_TRY(cudaMalloc(&stage->memory, bytes));
    stage->bytes = bytes;
  }
  return cudaSuccess;
}

/// Sets `on_device` to where kernels are to write `array`: the array itself, or else the stage.
template <typename T>
static inline cudaError_t cp_cuda_stage_output(CpCudaStage* stage, T* array, size_t count,
                                               T** on_device) {
  *on_device = array;
  if (!cp_cuda_is_on_device(array)) {
    CP_CUDA_TRY(cp_cuda_stage_reserve(stage, count * sizeof(T)));
    *on_device = (T*)stage->memory;
  }
  return cudaSuccess;
}

/// The same for an array that kernels read. One on the host is uploaded.
template <typename T>
static inline cudaError_t cp_cuda_stage_input(CpCudaStage* stage, const T* array, size_t count,
                                              cudaStream_t stream, const T** on_device) {
  CP_CUDA_TRY(cp_cuda_stage_output(stage, array, count, on_device));
  return *on_device == array ? cudaSuccess
                             : cudaMemcpyAsync(stage->memory, array, count * sizeof(T),
                                               cudaMemcpyHostToDevice, stream);
}

/// Downloads an output that was staged, and waits for it. Does nothing for any other.
template <typename T>
static inline cudaError_t cp_cuda_stage_return(T* array, const T* on_device, size_t count,
                                               cudaStream_t stream) {
  if (on_device == array) {
    return cudaSuccess;
  }
  CP_CUDA_TRY(cudaMemcpyAsync(array, on_device, count * sizeof(T), cudaMemcpyDeviceToHost, stream));
  return cudaStreamSynchronize(stream);
}

#endif

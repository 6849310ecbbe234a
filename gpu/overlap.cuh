// Kernels that start before the one ahead of them has ended, which Hopper and later GPUs allow.
#ifndef COLLAPARTE_GPU_OVERLAP_CUH
#define COLLAPARTE_GPU_OVERLAP_CUH

#include <cuda_runtime.h>

/// Only Hopper code that calls cp_await_previous_kernel() may be launched so that it `overlaps`.
template <typename Kernel, typename... Arguments>
static cudaError_t cp_cuda_launch(Kernel kernel, dim3 blocks, dim3 threads, bool overlaps,
                                  cudaStream_t stream, Arguments... arguments) {
  cudaLaunchAttribute overlap = {};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {blocks, threads, 0, stream, &overlap, overlaps};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

static __device__ __forceinline__ void cp_await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

static __device__ __forceinline__ void cp_admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

#endif

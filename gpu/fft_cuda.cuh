// cuFFT's errors, as CUDA's.
#ifndef COLLAPARTE_GPU_FFT_CUDA_CUH
#define COLLAPARTE_GPU_FFT_CUDA_CUH

#include <cufft.h>

/// cuFFT also calls it an internal error when memory is short.
static inline cudaError_t cp_cuda_from_cufft(cufftResult result) {
  return result == CUFFT_SUCCESS ? cudaSuccess
         : result == CUFFT_ALLOC_FAILED || result == CUFFT_INTERNAL_ERROR
             ? cudaErrorMemoryAllocation
             : cudaErrorUnknown;
}

#endif

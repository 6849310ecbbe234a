// A GPU's two methods for a spectrogram of arrays in its own memory: one fused kernel, or cuFFT.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_METHODS_CUDA_CUH
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_METHODS_CUDA_CUH

#include "gpu/arrays/spectrogram/back_end.h"
#include "gpu/fft_cuda.cuh"

#include <sys/param.h>

enum {
  CP_LINE = 32,  ///< Floats in a cache line
  CP_SECTOR = 8, ///< And in the least that memory writes at once
};

/// The fused kernel, for powers of two. Zero it, choose it, and then open it.
typedef struct {
  const struct CpFusedBuild* build; ///< NULL if none serves the size on this GPU
  CpFraming framing;
  const float2* tables;
  int n_processors, shared_bytes, has_ecc;
} CpFusedFft;

cudaError_t cp_fused_fft_choose(CpFusedFft* fft, const CpFraming* framing, int index);
cudaError_t cp_fused_fft_open(CpFusedFft* fft);
void cp_fused_fft_close(const CpFusedFft* fft);
cudaError_t cp_fused_fft_launch(const CpFusedFft* fft, CpFrames frames, cudaStream_t stream);

/// One of cuFFT's plans, which always transforms the same number of frames.
typedef struct {
  cufftHandle handle;
  int n_frames; ///< 0 until there is a handle
} CpBatchPlan;

/// cuFFT between two kernels, for any size. Zero it before opening it.
typedef struct {
  CpFraming framing; ///< Its window is on the device
  CpBatchPlan small, large;
  float2* points;
} CpBatchFft;

/// About how much device memory it takes.
size_t cp_batch_fft_bytes(int fft_size);
cudaError_t cp_batch_fft_open(CpBatchFft* fft, const CpFraming* framing);
void cp_batch_fft_close(const CpBatchFft* fft);
cudaError_t cp_batch_fft_launch(const CpBatchFft* fft, CpFrames frames, cudaStream_t stream);

#endif

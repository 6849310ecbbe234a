// The two ways in which a GPU makes a spectrogram of arrays in its own memory.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_KERNELS_CUH
#define COLLAPARTE_GPU_SPECTROGRAM_KERNELS_CUH

#include "gpu/cuda.cuh"
#include "gpu/spectrogram/back_end.h"

#include <cufft.h>

/// A block's share of the frames.
typedef struct {
  int n_frames;        ///< A power of two
  int pitch;           ///< Of their rows in shared memory; it spreads a column over the banks
  int prefetch_frames; ///< On to the processor's next tile, if no other block hides its loads; or 0
} CpTiling;

/// One kernel from samples to levels. Zero it before opening it.
typedef struct {
  void (*kernel)(CpFraming, CpFrames, const float2* twiddles, CpTiling);
  int points; ///< Of the FFT, in each thread
  int n_processors, shared_bytes;
  float2* twiddles;
} CpFusedFft;

bool cp_fused_fft_serves(int fft_size);
cudaError_t cp_fused_fft_open(CpFusedFft* fft, int fft_size, int index);
void cp_fused_fft_close(const CpFusedFft* fft);
cudaError_t cp_fused_fft_launch(const CpFusedFft* fft, const CpFraming* framing, CpFrames frames,
                                cudaStream_t stream);

/// cuFFT between two kernels, for any size. Zero it before opening it.
typedef struct {
  cufftHandle handle;
  bool has_handle;
  int batch_frames;
  float* reals;
  float2* bins;
} CpBatchFft;

/// About how much device memory it takes.
size_t cp_batch_fft_bytes(int fft_size);
cudaError_t cp_batch_fft_open(CpBatchFft* fft, int fft_size);
void cp_batch_fft_close(const CpBatchFft* fft);
cudaError_t cp_batch_fft_launch(const CpBatchFft* fft, const CpFraming* framing, CpFrames frames,
                                cudaStream_t stream);

#endif

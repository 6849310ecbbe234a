// The two ways in which a GPU makes a spectrogram of arrays in its own memory.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_KERNELS_CUH
#define COLLAPARTE_GPU_SPECTROGRAM_KERNELS_CUH

#include "gpu/fft_cuda.cuh"
#include "gpu/spectrogram/back_end.h"
#include "gpu/spectrogram/fft.cuh"

/// One launch of the kernel in tile.cuh.
typedef struct {
  CpFraming framing; ///< Its window is a table of the first pass's weights, in pairs
  CpFft fft;
  CpFrames frames;
  int spectrum_run; ///< 0 for rows of levels. Otherwise they are spectra, unordered, in such runs
  int pitch;        ///< Of a tile's frames in shared memory
  int tiles_ahead;  ///< To the tile whose samples a block prefetches, or 0
  bool prefetches_levels;
} CpTileJob;

typedef struct {
  void (*function)(CpTileJob);
  int size; ///< Of the FFT that it was compiled for, or 0 for any
  int max_threads, n_slices;
  int radices[CP_FFT_MAX_PASSES];
} CpTileKernel;

/// The FFT inside the kernel. Zero it, choose it, and then open it.
typedef struct {
  CpTileKernel kernel;
  int n_processors, shared_bytes, has_ecc;
  CpTileJob job;
  float* spectra; ///< A batch of frames, if too few fit in a tile for it to write their rows
} CpFusedFft;

/// Leaves the kernel without a function if none serves the size on this GPU.
cudaError_t cp_fused_fft_choose(CpFusedFft* fft, const CpFraming* framing, int index);
/// About how much device memory it takes.
size_t cp_fused_fft_bytes(const CpFusedFft* fft);
cudaError_t cp_fused_fft_open(CpFusedFft* fft, const float* window);
void cp_fused_fft_close(const CpFusedFft* fft);
cudaError_t cp_fused_fft_launch(const CpFusedFft* fft, CpFrames frames, cudaStream_t stream);

/// cuFFT between two kernels, for any size. Zero it before opening it.
typedef struct {
  CpFraming framing; ///< Its window is on the device
  cufftHandle handle;
  bool has_handle;
  int batch_frames;
  float* reals;
  float2* bins;
} CpBatchFft;

size_t cp_batch_fft_bytes(int fft_size);
cudaError_t cp_batch_fft_open(CpBatchFft* fft, const CpFraming* framing);
void cp_batch_fft_close(const CpBatchFft* fft);
cudaError_t cp_batch_fft_launch(const CpBatchFft* fft, CpFrames frames, cudaStream_t stream);

#endif

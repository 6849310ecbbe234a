// The two ways in which a GPU makes a spectrogram of arrays in its own memory.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_KERNELS_CUH
#define COLLAPARTE_GPU_SPECTROGRAM_KERNELS_CUH

#include "gpu/fft_cuda.cuh"
#include "gpu/spectrogram/back_end.h"
#include "gpu/spectrogram/detour.cuh"
#include "gpu/spectrogram/fft.cuh"

enum {
  CP_MAX_THREADS = 1024,
  CP_MAX_TILE_FRAMES = 64,
  CP_LINE = 32, ///< Floats in a cache line
  CP_SECTOR = 8,
};

/// One launch of a kernel in which each block takes a tile of frames.
typedef struct {
  CpFraming framing;
  CpFft fft;
  const float2* window; ///< The framing's, as the first pass reads it
  const float2* filter; ///< The spectrum of a chirp, as the last pass reads it; or NULL
  CpFrames frames;
  int spectrum_length; ///< 0 for rows of levels. Otherwise each frame's levels lie together
  int pitch;           ///< Of a tile's frames in shared memory
  int tiles_ahead;     ///< To the tile whose samples a block prefetches, or 0
  bool prefetches_levels;
} CpTileJob;

typedef struct {
  void (*function)(CpTileJob);
  /// Makes the window and the filter of a job whose FFT is open.
  cudaError_t (*make_tables)(CpTileJob* job);
  /// Returns the length of a spectrum, a multiple of CP_SECTOR. Unless `bins` is NULL, it gets the
  /// bin of each entry, or -1.
  int (*list_bins)(const CpTileJob* job, int* bins);
  int own_size; ///< Of the FFT that it was compiled for, or 0 for any
  int max_threads, n_parts, n_slices;
  int radices[CP_FFT_MAX_PASSES];
} CpTileKernel;

/// Returns false if the size has a large factor.
bool cp_smooth_kernel(int size, CpTileKernel* kernel);
CpTileKernel cp_chirp_kernel(int size);

/// The FFT inside the kernel. Zero it, choose it, and then open it.
typedef struct {
  CpTileKernel kernel;
  int n_processors, shared_bytes, has_ecc;
  CpTileJob job;
  CpDetour detour; ///< Taken if too few frames fit in a tile for it to write their rows
} CpFusedFft;

/// Leaves the kernel without a function if none serves the size on this GPU.
cudaError_t cp_fused_fft_choose(CpFusedFft* fft, const CpFraming* framing, int index);
/// About how much device memory it takes.
size_t cp_fused_fft_bytes(const CpFusedFft* fft);
cudaError_t cp_fused_fft_open(CpFusedFft* fft);
void cp_fused_fft_close(const CpFusedFft* fft);
cudaError_t cp_fused_fft_launch(const CpFusedFft* fft, CpFrames frames, cudaStream_t stream);

/// cuFFT between two kernels, for frames that no shared memory holds. Zero it before opening it.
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

// The two ways in which a GPU makes a spectrogram of arrays in its own memory.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_KERNELS_CUH
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_KERNELS_CUH

#include "gpu/arrays/spectrogram/back_end.h"
#include "gpu/arrays/spectrogram/detour.cuh"
#include "gpu/arrays/spectrogram/fft.cuh"
#include "gpu/fft_cuda.cuh"

enum {
  CP_MAX_THREADS = 1024,
  CP_WIDE_THREADS = 640, ///< For large radices, which need more registers
  CP_MAX_TILE_FRAMES = 64,
};

/// One launch of a kernel in which each block takes a tile of frames. What every block reads comes
/// first, since a small job waits for each line of it.
typedef struct {
  CpFraming framing;
  CpFrames frames;
  const float2* window; ///< The framing's, as the first pass reads it
  int pitch;            ///< Of a tile's frames in shared memory
  int tiles_ahead;      ///< To the tile whose samples a block prefetches, or 0
  bool prefetches_levels;
  const struct CpColumn* columns; ///< For a size with a large factor, or else NULL
  CpDetour detour;
  CpFft fft;
} CpTileJob;

typedef enum {
  CP_TILE_OWN,     ///< Compiled for one size
  CP_TILE_GENERAL, ///< For any size whose factors are small
  CP_TILE_ROUGH,   ///< For one with a large factor
} CpTileKind;

typedef struct {
  void (*function)(CpTileJob);
  /// Makes the window and the columns of a job.
  cudaError_t (*make_tables)(CpTileJob* job);
  /// For the detour: the bin of each level that the last pass makes, or -1.
  std::vector<int> (*list_bins)(const CpTileJob* job);
  CpFft fft;
  int n_lists, list_length;
  int max_threads;
  CpTileKind kind;
} CpTileKernel;

/// Each has no function if it cannot serve the size. A sliced one takes a cluster for each frame.
CpTileKernel cp_own_kernel(int size);
CpTileKernel cp_general_kernel(int size);
CpTileKernel cp_sliced_kernel(int size);
CpTileKernel cp_rough_kernel(int size);
CpTileKernel cp_sliced_rough_kernel(int size);

/// The FFT inside the kernel. Zero it, choose it, and then open it.
typedef struct {
  CpTileKernel kernel;
  int n_processors, shared_bytes, has_ecc;
  CpTileJob job;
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

// Turns a batch of spectra into a stretch of each bin's row.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_TURN_CUH
#define COLLAPARTE_GPU_SPECTROGRAM_TURN_CUH

#include "gpu/cuda.cuh"

enum {
  CP_TURN_FRAMES = 128, // Long runs, so that few sectors are written in part
  CP_TURN_WARPS = 8,
};

template <typename Spectra>
static __global__ void cp_turn_tile(Spectra spectra, int n_frames, float* levels,
                                    size_t row_length) {
  __shared__ float tile[CP_WARP][CP_TURN_FRAMES + 1];
  const int first_frame = blockIdx.y * CP_TURN_FRAMES;
  const int entry = min(blockIdx.x * CP_WARP + threadIdx.x, spectra.length - 1);
  const int own_bin = blockIdx.x * CP_WARP + threadIdx.x == entry ? spectra.bin(entry) : -1;
#pragma unroll
  for (int i = 0; i < CP_TURN_FRAMES; i += CP_TURN_WARPS) {
    const int frame = min(first_frame + i + threadIdx.y, n_frames - 1);
    tile[threadIdx.x][i + threadIdx.y] = spectra.level(frame, entry);
  }
  __syncthreads();
  for (int i = threadIdx.y; i < CP_WARP; i += CP_TURN_WARPS) {
    const int bin = __shfl_sync(~0U, own_bin, i);
    const unsigned count = bin < 0 ? 0 : min(n_frames - first_frame, CP_TURN_FRAMES);
    float* const run = levels + max(bin, 0) * row_length + first_frame;
    int frame = threadIdx.x - (uintptr_t)run / sizeof(float) % CP_WARP; // A store fills a line
#pragma unroll
    for (int line = 0; line <= CP_TURN_FRAMES / CP_WARP; ++line, frame += CP_WARP) {
      if ((unsigned)frame < count) {
        run[frame] = tile[i][frame];
      }
    }
  }
}

/// Spectra have a `length` of entries, each with a `level(frame, entry)` and a `bin(entry)` or -1.
template <typename Spectra>
static void cp_turn(Spectra spectra, int n_frames, float* levels, size_t row_length,
                    cudaStream_t stream) {
  const dim3 tiles((spectra.length - 1) / CP_WARP + 1, (n_frames - 1) / CP_TURN_FRAMES + 1);
  cp_turn_tile<<<tiles, dim3(CP_WARP, CP_TURN_WARPS), 0, stream>>>(spectra, n_frames, levels,
                                                                   row_length);
}

#endif

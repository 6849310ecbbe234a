// Turns a batch of spectra into a stretch of each bin's row.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_TURN_CUH
#define COLLAPARTE_GPU_SPECTROGRAM_TURN_CUH

#include "gpu/cuda.cuh"

#include <stdint.h>

enum {
  CP_TURN_FRAMES = 128, // Long runs, so that few sectors are written in part
  CP_TURN_WARPS = 8,
};

template <typename Spectra>
static __global__ void cp_turn_tile(Spectra spectra, int n_frames, float* levels,
                                    size_t row_length) {
  constexpr int QUAD = 4;
  static_assert(QUAD * CP_TURN_WARPS == CP_WARP, "each warp writes the rows of one quad");
  __shared__ float tile[CP_WARP][CP_TURN_FRAMES + 1];
  const int first_frame = blockIdx.y * CP_TURN_FRAMES;
  const int first_entry = blockIdx.x * CP_WARP;
  const int own_frames = min(n_frames - first_frame, CP_TURN_FRAMES);
  const int warp = threadIdx.x / CP_WARP;
  const int lane = threadIdx.x % CP_WARP;
  int bins[QUAD];
#pragma unroll
  for (int i = 0; i < QUAD; ++i) {
    bins[i] = spectra.bin(first_entry + warp * QUAD + i);
  }
#pragma unroll
  for (int i = 0; i < CP_TURN_FRAMES; i += CP_WARP) {
    const int frame = i + threadIdx.x / CP_TURN_WARPS;
    const int entry = threadIdx.x % CP_TURN_WARPS * QUAD;
    const float4 quad = spectra.quad(first_frame + min(frame, own_frames - 1), first_entry + entry);
    tile[entry][frame] = quad.x;
    tile[entry + 1][frame] = quad.y;
    tile[entry + 2][frame] = quad.z;
    tile[entry + 3][frame] = quad.w;
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < QUAD; ++i) {
    const unsigned count = bins[i] < 0 ? 0 : own_frames;
    float* const run = levels + max(bins[i], 0) * row_length + first_frame;
    int frame = lane - (uintptr_t)run / sizeof(float) % CP_WARP; // A store fills a line
#pragma unroll
    for (int line = 0; line <= CP_TURN_FRAMES / CP_WARP; ++line, frame += CP_WARP) {
      if ((unsigned)frame < count) {
        __stcs(run + frame, tile[warp * QUAD + i][frame]); // First to leave the cache
      }
    }
  }
}

/// Spectra have a `length` of entries, each with a `bin(entry)` or -1, and give the levels of four
/// as `quad(frame, entry)`. They are asked for entries up to a multiple of 32.
template <typename Spectra>
static void cp_turn(Spectra spectra, int n_frames, float* levels, size_t row_length,
                    cudaStream_t stream) {
  const dim3 tiles((spectra.length - 1) / CP_WARP + 1, (n_frames - 1) / CP_TURN_FRAMES + 1);
  cp_turn_tile<<<tiles, CP_WARP * CP_TURN_WARPS, 0, stream>>>(spectra, n_frames, levels,
                                                              row_length);
}

#endif

// What the kernels share that take a tile of neighbouring frames from samples to levels.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_TILE_CUH
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_TILE_CUH

#include "gpu/arrays/spectrogram/trend.cuh"
#include "gpu/arrays/spectrogram/turn.cuh"
#include "gpu/prefetch.cuh"

/// A block's frames, one for each x of its threads.
typedef struct {
  size_t first_frame;
  /// Fewer in a last tile, which is filled up with its last frame. The last blocks on a detour have
  /// none.
  int n_frames;
  const float* samples;
  const CpTrend* trends;
} CpFrameTile;

static __device__ __forceinline__ float2* cp_tile_frames() {
  extern __shared__ float4 quads[];
  return (float2*)quads;
}

static __device__ __forceinline__ void cp_prefetch_samples(const CpTileJob& job, CpFrameTile tile) {
  const size_t first = tile.first_frame + job.tiles_ahead * blockDim.x;
  const int count = job.tiles_ahead && first + blockDim.x < job.frames.n_frames
                        ? blockDim.x * job.framing.hop
                        : 0;
  for (int n = cp_thread_in_block() * CP_LINE; n < count; n += cp_block_threads() * CP_LINE) {
    cp_prefetch(job.frames.samples + first * job.framing.hop + n);
  }
}

/// Most runs of levels begin and end within sectors, and writing a part of one that is not in
/// the cache is very slow. So 32 neighbouring blocks share out the lines that they will all write.
static __device__ __forceinline__ void cp_prefetch_levels(const CpTileJob& job) {
  if (!job.prefetches_levels) {
    return;
  }
  const size_t frame = ((size_t)blockIdx.x / CP_LINE * blockDim.x + threadIdx.x) * CP_LINE;
  const size_t row = job.frames.n_frames;
  int bin = threadIdx.y * CP_LINE + blockIdx.x % CP_LINE;
  const float* line = job.frames.levels + bin * row + frame;
  if (frame < row && ((uintptr_t)line / sizeof(float) | blockDim.x) % CP_SECTOR) {
    for (; bin < job.framing.n_bins;
         bin += blockDim.y * CP_LINE, line += blockDim.y * CP_LINE * row) {
      cp_prefetch(line);
    }
  }
}

/// Also fits the trends, unless each frame has a TEAM of lanes that will hold all of it.
template <int TEAM, int SLICES>
static __device__ __forceinline__ CpFrameTile cp_tile_open(const CpTileJob& job) {
  __shared__ CpTrend trends[CP_MAX_TILE_FRAMES];
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const size_t first = (size_t)(block / SLICES) * blockDim.x;
  const size_t n_left = job.frames.n_frames - min(first, job.frames.n_frames);
  const CpFrameTile tile = {first, (int)min(n_left, (size_t)blockDim.x),
                            job.frames.samples + first * job.framing.hop, trends};
  if (!TEAM && job.framing.detrend != CP_DETREND_NONE) {
    const int thread = cp_thread_in_block();
    const int shift = 31 - __clz(blockDim.y);
    const int frame = thread >> shift;
    const float* const own =
        frame < tile.n_frames ? tile.samples + frame * job.framing.hop : nullptr;
    const CpTrend trend = cp_team_trend(job.framing, own, thread, 1 << shift);
    if (own && thread == frame << shift) {
      trends[frame] = trend;
    }
    __syncthreads();
  }
  return tile;
}

/// Gives a list of powers to the detour, or to `write_rows(frame)`, as levels.
template <int LENGTH, typename WriteRows>
static __device__ __forceinline__ void cp_hand_on(const CpTileJob& job, CpFrameTile tile, int list,
                                                  float* levels, WriteRows write_rows) {
  if (job.framing.decibels) {
#pragma unroll
    for (int k = 0; k < LENGTH; ++k) {
      levels[k] = cp_decibels(levels[k]);
    }
  }
  const size_t frame = tile.first_frame + threadIdx.x;
  if (job.detour.n_panels) {
    cp_detour_put<LENGTH>(job.detour, frame, list, levels);
  } else if (frame < job.frames.n_frames) {
    write_rows(frame);
  }
}

#endif

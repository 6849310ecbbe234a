// What the kernels share that take a tile of neighbouring frames from samples to levels.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_TILE_CUH
#define COLLAPARTE_GPU_SPECTROGRAM_TILE_CUH

#include "gpu/prefetch.cuh"
#include "gpu/spectrogram/kernels.cuh"
#include "gpu/spectrogram/trend.cuh"

/// A block's frames, one for each x of its threads.
typedef struct {
  const float* samples;
  int n_frames; ///< Fewer in a last tile, which is filled up with its last frame
  const CpTrend* trends;
} CpFrameTile;

/// The frame of this thread, in every pass but the first.
static __device__ __forceinline__ size_t cp_own_frame() {
  return (size_t)blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ void cp_prefetch_samples(const CpTileJob& job) {
  const size_t first = ((size_t)blockIdx.x + job.tiles_ahead) * blockDim.x;
  const int count = job.tiles_ahead && first + blockDim.x < job.frames.n_frames
                        ? blockDim.x * job.framing.hop
                        : 0;
  for (int n = cp_thread_in_block() * CP_LINE; n < count; n += blockDim.x * blockDim.y * CP_LINE) {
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
template <int TEAM>
static __device__ __forceinline__ CpFrameTile cp_tile_open(const CpTileJob& job) {
  __shared__ CpTrend trends[CP_MAX_TILE_FRAMES];
  const size_t first = (size_t)blockIdx.x * blockDim.x;
  const CpFrameTile tile = {job.frames.samples + first * job.framing.hop,
                            (int)min(job.frames.n_frames - first, (size_t)blockDim.x), trends};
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

/// Fetches and detrends a frame's samples from `first` on, `stride` apart.
template <int RADIX, int TEAM>
static __device__ __forceinline__ void cp_fetch(const CpFraming& framing, CpFrameTile tile,
                                                int frame, int first, int stride, float* reals) {
  frame = min(frame, tile.n_frames - 1);
  const float* const samples = tile.samples + frame * framing.hop;
  const float* const own = cp_opaque(samples + first);
  const float offset = framing.detrend != CP_DETREND_NONE ? __ldg(samples) : 0;
  if (framing.segment == RADIX * stride) {
#pragma unroll
    for (int n = 0; n < RADIX; ++n) {
      reals[n] = __ldg(own + n * stride);
    }
  } else {
#pragma unroll
    for (int n = 0; n < RADIX; ++n) {
      reals[n] = n * stride < framing.segment - first ? __ldg(own + n * stride) : offset;
    }
  }
  if (framing.detrend != CP_DETREND_NONE) { // Leaves rubbish past the end, where the window is 0
    const float start = cp_from_middle(first, framing.segment);
    float sum = 0;
    float moment = 0;
#pragma unroll
    for (int n = 0; n < RADIX; ++n) {
      reals[n] -= offset;
      sum += reals[n];
      moment += n * stride * reals[n];
    }
    const CpTrend trend =
        TEAM ? cp_team_fit(framing, sum, moment + start * sum, 0, TEAM) : tile.trends[frame];
#pragma unroll
    for (int n = 0; n < RADIX; ++n) {
      reals[n] -= cp_trend_at(trend, start);
    }
#pragma unroll
    for (int n = 1; n < RADIX && framing.detrend == CP_DETREND_LINEAR; ++n) {
      reals[n] -= n * (trend.slope * stride);
    }
  }
}

#endif

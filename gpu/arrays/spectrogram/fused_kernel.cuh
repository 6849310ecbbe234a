// The fused spectrogram kernel: a block takes a tile of neighbouring frames from samples to levels.
//
// Each pass of its FFT splits transforms into shorter ones, in place in shared memory, by a DFT in
// every thread's registers. The first splits a frame into a part for each remainder of the bins
// modulo its radix. Real samples make half of those parts mirrors of the others, so they are left
// out. The last pass writes the bins from its registers, so they are never put in order.
//
// A block has a frame for each x of its threads. Neighbouring threads thus share their twiddles,
// use different banks, and end up with neighbouring frames of one bin.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_FUSED_KERNEL_CUH
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_FUSED_KERNEL_CUH

#include "gpu/arrays/spectrogram/methods_cuda.cuh"
#include "gpu/arrays/spectrogram/trend.cuh"
#include "gpu/dft.cuh"

enum {
  MAX_TILE_FRAMES = 64
};

/// The radices of an FFT's passes, with a MIDDLE of 1 for none.
template <int FIRST_RADIX, int MIDDLE_RADIX, int LAST_RADIX> struct Fft {
  enum {
    FIRST = FIRST_RADIX,
    MIDDLE = MIDDLE_RADIX,
    LAST = LAST_RADIX,
    COLUMNS = MIDDLE * LAST, ///< Of the first pass, and so the points of a part
    SIZE = FIRST * COLUMNS,
    PARTS = FIRST / 2 + 1,
    PART_PITCH = COLUMNS + 1, ///< Odd, which spreads the parts over the banks
    // The tables have a column for each DFT. The window's holds two rows in each entry.
    FIRST_TWIDDLES = SIZE / 2,
    MIDDLE_TWIDDLES = FIRST_TWIDDLES + PARTS * COLUMNS,
    TABLE_POINTS = MIDDLE_TWIDDLES + COLUMNS,
  };
};

struct FusedJob {
  CpFraming framing;
  CpFrames frames;
  const float2* tables;
  int pitch;       ///< Of a tile's frames in shared memory
  int tiles_ahead; ///< To the tile whose samples a block prefetches, or 0
  bool prefetches_levels;
};

struct Tile {
  size_t first_frame;
  int n_frames; ///< Fewer in a last tile, which is filled up with its last frame
  const float* samples;
};

static __device__ __forceinline__ int thread_in_block() {
  return threadIdx.y * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ int block_threads() {
  return blockDim.x * blockDim.y;
}

/// Hides where a pointer came from. The compiler then steps from it, where it would work out each
/// address anew or keep dozens of them in registers.
template <typename T> static __device__ __forceinline__ const T* opaque(const T* pointer) {
  asm volatile("" : "+l"(pointer));
  return pointer;
}

static __device__ __forceinline__ void prefetch(const float* line) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(line));
}

static __device__ __forceinline__ void prefetch_samples(const FusedJob& job, Tile tile) {
  const size_t first = tile.first_frame + job.tiles_ahead * blockDim.x;
  const int count = job.tiles_ahead && first + blockDim.x < job.frames.n_frames
                        ? blockDim.x * job.framing.hop
                        : 0;
  for (int n = thread_in_block() * CP_LINE; n < count; n += block_threads() * CP_LINE) {
    prefetch(job.frames.samples + first * job.framing.hop + n);
  }
}

/// Most runs of levels begin and end within sectors, and writing a part of one that is not in
/// the cache is very slow. So 32 neighbouring blocks share out the lines that they will all write.
static __device__ __forceinline__ void prefetch_levels(const FusedJob& job) {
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
      prefetch(line);
    }
  }
}

/// Fits the trends of frames whose columns are too many for one warp.
static __device__ __forceinline__ void fit_trends(const FusedJob& job, Tile tile, CpTrend* trends) {
  const int shift = 31 - __clz(blockDim.y);
  const int frame = thread_in_block() >> shift;
  const float* const own = frame < tile.n_frames ? tile.samples + frame * job.framing.hop : nullptr;
  const CpTrend trend = cp_team_trend(job.framing, own, thread_in_block(), 1 << shift);
  if (own && thread_in_block() == frame << shift) {
    trends[frame] = trend;
  }
  __syncthreads();
}

/// Leaves rubbish past the segment's end, where the window is 0.
template <typename F>
static __device__ __forceinline__ void detrend(const CpFraming& framing, const CpTrend* fitted,
                                               int column, float offset, float* reals) {
  const float start = cp_from_middle(column, framing.segment);
  float sum = 0;
  float moment = 0;
#pragma unroll
  for (int n = 0; n < F::FIRST; ++n) {
    reals[n] -= offset;
    sum += reals[n];
    moment += n * F::COLUMNS * reals[n];
  }
  const CpTrend trend =
      F::MIDDLE > 1 ? *fitted : cp_team_fit(framing, sum, moment + start * sum, 0, F::COLUMNS);
#pragma unroll
  for (int n = 0; n < F::FIRST; ++n) {
    reals[n] -= cp_trend_at(trend, start);
  }
#pragma unroll
  for (int n = 1; n < F::FIRST && framing.detrend == CP_DETREND_LINEAR; ++n) {
    reals[n] -= n * (trend.slope * F::COLUMNS);
  }
}

template <typename F>
static __device__ __forceinline__ void read_window(const float2* column, float* weights) {
  column = opaque(column);
#pragma unroll
  for (int n = 0; n < F::FIRST; ++n) {
    const float2 pair = __ldg(column + n / 2 * F::COLUMNS);
    weights[n] = n % 2 ? pair.y : pair.x;
  }
}

/// Reads a column of a frame, detrended and tapered.
template <typename F>
static __device__ __forceinline__ void read_column(const FusedJob& job, const float* samples,
                                                   const CpTrend* fitted, int column,
                                                   float2* points) {
  constexpr bool HAS_ROOM = F::FIRST <= 16; // To wait for the weights and the samples at once
  float weights[F::FIRST], reals[F::FIRST];
  if (HAS_ROOM) {
    read_window<F>(job.tables + column, weights);
  }
  const bool detrends = job.framing.detrend != CP_DETREND_NONE;
  const float offset = detrends ? __ldg(samples) : 0;
  const float* const own = opaque(samples + column);
  if (job.framing.segment == F::SIZE) {
#pragma unroll
    for (int n = 0; n < F::FIRST; ++n) {
      reals[n] = __ldg(own + n * F::COLUMNS);
    }
  } else {
#pragma unroll
    for (int n = 0; n < F::FIRST; ++n) {
      reals[n] =
          n * F::COLUMNS < job.framing.segment - column ? __ldg(own + n * F::COLUMNS) : offset;
    }
  }
  if (detrends) {
    detrend<F>(job.framing, fitted, column, offset, reals);
  }
  if (!HAS_ROOM) {
    read_window<F>(job.tables + column, weights);
  }
#pragma unroll
  for (int n = 0; n < F::FIRST; ++n) {
    points[n] = {reals[n] * weights[n], 0};
  }
}

/// Stores a DFT's bins `STEP` apart, each times its twiddle. The twiddles of the powers of two are
/// read, and the rest are their products, since whole tables would not stay in the first cache.
template <int COUNT, int COLUMNS, int STEP>
static __device__ __forceinline__ void store_twiddled(const float2* column, float2* bins,
                                                      float2* place) {
  float2 twiddles[COUNT];
  column = opaque(column);
#pragma unroll
  for (int k = 1; k < COUNT; ++k) {
    const int low = k & -k;
    twiddles[k] =
        k == low ? __ldg(column + k * COLUMNS) : cp_times(twiddles[k - low], twiddles[low]);
    bins[k] = cp_times(bins[k], twiddles[k]);
  }
#pragma unroll
  for (int k = 0; k < COUNT; ++k) {
    place[k * STEP] = bins[k];
  }
}

template <typename F>
static __device__ __forceinline__ void first_pass(const FusedJob& job, Tile tile, float2* frames) {
  __shared__ CpTrend trends[MAX_TILE_FRAMES];
  if (F::MIDDLE > 1 && job.framing.detrend != CP_DETREND_NONE) {
    fit_trends(job, tile, trends);
  }
#pragma unroll 1
  for (unsigned i = thread_in_block(); i < blockDim.x * F::COLUMNS; i += block_threads()) {
    const int column = i % F::COLUMNS;
    const int frame = min((int)(i / F::COLUMNS), tile.n_frames - 1);
    float2 points[F::FIRST], bins[F::FIRST];
    read_column<F>(job, tile.samples + frame * job.framing.hop, trends + frame, column, points);
    cp_thread_dft<F::FIRST, 1, true>(points, bins);
    store_twiddled<F::PARTS, F::COLUMNS, F::PART_PITCH>(
        job.tables + F::FIRST_TWIDDLES + column, bins,
        frames + i / F::COLUMNS * job.pitch + column);
  }
}

template <int RADIX, int STEP>
static __device__ __forceinline__ void transform(const float2* place, float2* bins) {
  float2 points[RADIX];
#pragma unroll
  for (int n = 0; n < RADIX; ++n) {
    points[n] = place[n * STEP];
  }
  cp_thread_dft<RADIX>(points, bins);
}

template <typename F>
static __device__ __forceinline__ void middle_pass(const FusedJob& job, float2* frame) {
  __syncthreads();
#pragma unroll 1
  for (unsigned i = threadIdx.y; i < F::PARTS * F::LAST; i += blockDim.y) {
    float2* const place = frame + i / F::LAST * F::PART_PITCH + i % F::LAST;
    float2 bins[F::MIDDLE];
    transform<F::MIDDLE, F::LAST>(place, bins);
    store_twiddled<F::MIDDLE, F::LAST, F::LAST>(job.tables + F::MIDDLE_TWIDDLES + i % F::LAST, bins,
                                                place);
  }
}

/// Stores every STEPth level, `jump` apart.
template <int COUNT, int STEP>
static __device__ __forceinline__ void store_levels(const float* levels, float* place, size_t jump,
                                                    bool with_last) {
#pragma unroll
  for (int i = 0; i < COUNT; ++i, place += jump) {
    if (i < COUNT - 1 || with_last) {
      *place = levels[i * STEP];
    }
  }
}

/// A DFT's lower bins are the spectrum's own. Its upper ones mirror those of a part left out.
template <typename F>
static __device__ __forceinline__ void last_pass(const FusedJob& job, Tile tile,
                                                 const float2* frame) {
  constexpr int STEP = F::SIZE / F::LAST;
  constexpr int HALF = F::LAST / 2;
  const size_t row = job.frames.n_frames;
  float* const column = job.frames.levels + tile.first_frame + threadIdx.x;
  __syncthreads();
#pragma unroll 1
  for (unsigned i = threadIdx.y; i < F::PARTS * F::MIDDLE && (int)threadIdx.x < tile.n_frames;
       i += blockDim.y) {
    const int digit = F::MIDDLE > 1 ? i / F::PARTS : 0;
    const int part = i - digit * F::PARTS;
    const int bin = part + digit * F::FIRST;
    float2 bins[F::LAST];
    float levels[F::LAST];
    transform<F::LAST, 1>(frame + part * F::PART_PITCH + digit * F::LAST, bins);
#pragma unroll
    for (int k = 0; k < F::LAST; ++k) { // Only two can be the spectrum's ends
      const float gain = k % HALF ? job.framing.inner_gain
                                  : cp_bin_gain(bin + k * STEP, F::SIZE, job.framing.inner_gain);
      levels[k] = gain * cp_power(bins[k].x, bins[k].y);
    }
    if (job.framing.decibels) {
#pragma unroll
      for (int k = 0; k < F::LAST; ++k) {
        levels[k] = cp_decibels(levels[k], CP_SPECTROGRAM_FLOOR_DB);
      }
    }
    store_levels<HALF + 1, 1>(levels, column + bin * row, STEP * row, bin == 0);
    if (2 * part % F::FIRST) {
      store_levels<HALF, -1>(levels + F::LAST - 1, column + (STEP - bin) * row, STEP * row, true);
    }
  }
}

template <typename F, int THREADS>
static __global__ void __launch_bounds__(THREADS) make_tile(const __grid_constant__ FusedJob job) {
  extern __shared__ float2 frames[];
  const size_t first = (size_t)blockIdx.x * blockDim.x;
  const Tile tile = {first, (int)min(job.frames.n_frames - first, (size_t)blockDim.x),
                     job.frames.samples + first * job.framing.hop};
  float2* const own = frames + threadIdx.x * job.pitch;
  if constexpr (F::MIDDLE == 1) { // A whole pass before they are written
    prefetch_levels(job);
  }
  first_pass<F>(job, tile, frames);
  prefetch_samples(job, tile);
  if constexpr (F::MIDDLE > 1) {
    prefetch_levels(job);
    middle_pass<F>(job, own);
  }
  last_pass<F>(job, tile, own);
}

#endif

// The kernel that takes a tile of neighbouring frames from samples to levels.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_TILE_CUH
#define COLLAPARTE_GPU_SPECTROGRAM_TILE_CUH

#include "gpu/prefetch.cuh"
#include "gpu/spectrogram/kernels.cuh"
#include "gpu/spectrogram/trend.cuh"

enum {
  CP_MAX_TILE_FRAMES = 64,
  CP_LINE = 32, // Floats in a cache line
  CP_SECTOR = 8,
};

static __device__ __forceinline__ void cp_prefetch_samples(const CpTileJob& job) {
  const size_t first = ((size_t)blockIdx.x + job.tiles_ahead) * blockDim.x;
  const int count = first + blockDim.x < job.frames.n_frames ? blockDim.x * job.framing.hop : 0;
  for (int n = cp_thread_in_block() * CP_LINE; n < count; n += blockDim.x * blockDim.y * CP_LINE) {
    cp_prefetch(job.frames.samples + first * job.framing.hop + n);
  }
}

/// Most runs of levels begin and end within sectors, and writing a part of one that is not in
/// the cache is very slow. So 32 neighbouring blocks share out the lines that they will all write.
static __device__ __forceinline__ void cp_prefetch_levels(const CpTileJob& job) {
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

static __device__ __forceinline__ void cp_fit_trends(const CpFraming& framing, const float* samples,
                                                     int n_frames, CpTrend* trends) {
  const int thread = cp_thread_in_block();
  const int shift = 31 - __clz(blockDim.y);
  const int frame = thread >> shift;
  const float* const own = frame < n_frames ? samples + frame * framing.hop : nullptr;
  const CpTrend trend = cp_team_trend(framing, own, thread, 1 << shift);
  if (own && thread == frame << shift) {
    trends[frame] = trend;
  }
  __syncthreads();
}

/// Fetches, detrends and weighs a frame's samples from `first` on, `stride` apart. A TEAM of lanes
/// that holds the whole frame fits its own trend.
template <int RADIX, int TEAM>
static __device__ __forceinline__ void cp_taper(const CpFraming& framing, const float* samples,
                                                const CpTrend* fitted, int first, int stride,
                                                float* reals) {
  const float* const own = cp_opaque(samples + first);
  const float offset = framing.detrend != CP_DETREND_NONE ? __ldg(samples) : 0;
  if (framing.segment == framing.fft_size) {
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
    const CpTrend trend = TEAM ? cp_team_fit(framing, sum, moment + start * sum, 0, TEAM) : *fitted;
    const CpTrend line = {cp_trend_at(trend, start), trend.slope * stride};
#pragma unroll
    for (int n = 0; n < RADIX; ++n) {
      reals[n] -= cp_trend_at(line, n);
    }
  }
  const float2* const window =
      cp_opaque((const float2*)framing.window + cp_fft_slot(0, first, RADIX));
#pragma unroll
  for (int n = 0; n < RADIX; ++n) {
    const float2 pair = __ldg(window + n / 2 * CP_WARP);
    reals[n] *= n % 2 ? pair.y : pair.x;
  }
}

template <int RADIX>
static __device__ __forceinline__ void cp_measure(const CpFraming& framing, int first_bin,
                                                  const float2* bins, float* levels) {
  const int size = framing.fft_size;
#pragma unroll
  for (int k = 0; k < RADIX; ++k) {
    const float gain = k == 0 || k == RADIX / 2 // Only these can be the spectrum's ends
                           ? cp_bin_gain(first_bin + k * (size / RADIX), size, framing.inner_gain)
                           : framing.inner_gain;
    levels[k] = gain * (bins[k].x * bins[k].x + bins[k].y * bins[k].y);
  }
  if (framing.decibels) {
#pragma unroll
    for (int k = 0; k < RADIX; ++k) {
      levels[k] = cp_decibels(levels[k]);
    }
  }
}

/// Stores every STEPth level, `jump` apart.
template <int COUNT, int STEP = 1>
static __device__ __forceinline__ void cp_store(const float* levels, float* place, size_t jump,
                                                bool with_last = true) {
#pragma unroll
  for (int i = 0; i < COUNT; ++i, place += jump) {
    if (i < COUNT - 1 || with_last) {
      *place = levels[i * STEP];
    }
  }
}

/// Writes each level where cp_fft_bin() says, in a run upwards and a run of mirrors.
template <int RADIX>
static __device__ __forceinline__ void cp_write_rows(const CpTileJob& job, size_t frame,
                                                     CpFftDft dft, const float* levels) {
  constexpr int MIDDLE = RADIX / 2;
  const size_t row = job.frames.n_frames;
  const int step = job.framing.fft_size / RADIX;
  const bool is_middle_low = 2 * (dft.index + MIDDLE * step) <= job.framing.fft_size;
  float* const column = job.frames.levels + frame;
  cp_store<MIDDLE + 1>(levels, column + dft.index * row, step * row, is_middle_low);
  if (dft.has_twin) {
    cp_store<RADIX - MIDDLE, -1>(levels + RADIX - 1, column + (step - dft.index) * row, step * row,
                                 !is_middle_low);
  }
}

template <int RADIX>
static __device__ __forceinline__ void cp_last_pass(const CpTileJob& job, CpFftPass pass, int slice,
                                                    const float2* points) {
  const int first = slice * pass.n_dfts;
  pass.dfts += first;
  const size_t frame = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  cp_fft_pass<RADIX, 1>(pass, points, [&](int number, CpFftDft dft, const float2* bins) {
    float levels[RADIX];
    cp_measure<RADIX>(job.framing, dft.index, bins, levels);
    if (job.spectrum_run) {
      cp_store<RADIX>(levels, job.frames.levels + frame * RADIX * job.spectrum_run + first + number,
                      job.spectrum_run);
    } else if (frame < job.frames.n_frames) {
      cp_write_rows<RADIX>(job, frame, dft, levels);
    }
  });
}

/// The radices are those of the job's FFT, with a MIDDLE of 1 for none, or else all 0.
template <int THREADS, int FIRST, int MIDDLE, int LAST, int SLICES>
static __global__ void __launch_bounds__(THREADS)
    cp_make_tile(const __grid_constant__ CpTileJob job) {
  constexpr int TEAM = MIDDLE * LAST <= CP_WARP ? MIDDLE * LAST : 0;
  extern __shared__ float2 frames[];
  __shared__ CpTrend trends[CP_MAX_TILE_FRAMES];
  const CpFraming& framing = job.framing;
  const CpFftPass* const passes = job.fft.passes;
  const int last = FIRST ? 1 + (MIDDLE > 1) : job.fft.n_passes - 1;
  const size_t first = (size_t)blockIdx.x * blockDim.x;
  const int n_frames = min(job.frames.n_frames - first, (size_t)blockDim.x);
  const float* const samples = job.frames.samples + first * framing.hop;
  if (!TEAM && framing.detrend != CP_DETREND_NONE) {
    cp_fit_trends(framing, samples, n_frames, trends);
  }
  if (job.prefetches_levels && last == 1) { // A pass before they are written, or else below
    cp_prefetch_levels(job);
  }
  cp_with_radix<FIRST>(passes[0].radix, [&](auto radix) {
    const auto load = [&](int frame, int sample, int stride, float* reals) {
      frame = min(frame, n_frames - 1); // A last tile is filled up with its last frame
      cp_taper<radix, TEAM>(framing, samples + frame * framing.hop, trends + frame, sample, stride,
                            reals);
    };
    cp_fft_first_pass<radix, MIDDLE * LAST, SLICES>(passes[0], load, frames, job.pitch);
  });
  if (job.tiles_ahead) {
    cp_prefetch_samples(job);
  }
  if (job.prefetches_levels && last > 1) {
    cp_prefetch_levels(job);
  }
  float2* const own = frames + threadIdx.x * job.pitch;
  for (int i = 1; i < last; ++i) {
    cp_with_radix<MIDDLE>(passes[i].radix,
                          [&](auto radix) { cp_fft_middle_pass<radix, LAST>(passes[i], own); });
  }
  cp_with_radix<LAST>(passes[last].radix, [&](auto radix) {
    cp_last_pass<radix>(job, passes[last], SLICES > 1 ? blockIdx.y : 0, own);
  });
}

#endif

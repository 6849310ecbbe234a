// How a tile's samples reach the first pass.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_FETCH_CUH
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_FETCH_CUH

#include "gpu/arrays/spectrogram/tile.cuh"
#include "gpu/staging.cuh"

/// The window's table holds the weights of two of the first pass's rows in each entry.
template <typename Weight>
static cudaError_t cp_make_window(CpTileJob* job, int n_rows, Weight weight) {
  const int stride = job->fft.passes[0].stride;
  return cp_cuda_new_table(&job->window, cp_fft_table_length(n_rows, stride), [&](float2* table) {
    for (int n = 0; n < job->framing.segment; ++n) {
      float2& pair = table[cp_fft_slot(n / stride / 2, n % stride, n_rows)];
      (n / stride % 2 ? pair.y : pair.x) = weight(n);
    }
  });
}

/// Fetches a segment's samples from `first` on, `stride` apart. Past its end they are `padding`.
template <int RADIX>
static __device__ __forceinline__ void cp_read_samples(const float* samples, int segment, int first,
                                                       int stride, float padding, float* reals) {
  const float* const own = cp_opaque(samples + first);
  if (segment == RADIX * stride) {
#pragma unroll
    for (int n = 0; n < RADIX; ++n) {
      reals[n] = __ldg(own + n * stride);
    }
  } else {
#pragma unroll
    for (int n = 0; n < RADIX; ++n) {
      reals[n] = n * stride < segment - first ? __ldg(own + n * stride) : padding;
    }
  }
}

/// Leaves rubbish past the segment's end, where the window is 0.
template <int RADIX, int TEAM>
static __device__ __forceinline__ void cp_detrend(const CpFraming& framing, const CpTrend* fitted,
                                                  int first, int stride, float offset,
                                                  float* reals) {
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
#pragma unroll
  for (int n = 0; n < RADIX; ++n) {
    reals[n] -= cp_trend_at(trend, start);
  }
#pragma unroll
  for (int n = 1; n < RADIX && framing.detrend == CP_DETREND_LINEAR; ++n) {
    reals[n] -= n * (trend.slope * stride);
  }
}

template <int RADIX>
static __device__ __forceinline__ void cp_read_window(const float2* window, int first,
                                                      float* weights) {
  const float2* const column = cp_opaque(window + cp_fft_slot(0, first, RADIX));
#pragma unroll
  for (int n = 0; n < RADIX; ++n) {
    const float2 pair = __ldg(column + n / 2 * CP_WARP);
    weights[n] = n % 2 ? pair.y : pair.x;
  }
}

/// Gives the first pass a column of a frame, detrended and weighed.
template <int RADIX, int TEAM>
static __device__ __forceinline__ void cp_fetch(const CpTileJob& job, CpFrameTile tile, int frame,
                                                int first, int stride, float* reals) {
  constexpr bool HAS_ROOM = RADIX <= 16; // To wait for the weights and the samples at once
  float weights[RADIX];
  if (HAS_ROOM) {
    cp_read_window<RADIX>(job.window, first, weights);
  }
  frame = min(frame, tile.n_frames - 1);
  const float* const samples = tile.samples + frame * job.framing.hop;
  const bool detrends = job.framing.detrend != CP_DETREND_NONE;
  const float offset = detrends ? __ldg(samples) : 0;
  cp_read_samples<RADIX>(samples, job.framing.segment, first, stride, offset, reals);
  if (detrends) {
    cp_detrend<RADIX, TEAM>(job.framing, tile.trends + frame, first, stride, offset, reals);
  }
  if (!HAS_ROOM) {
    cp_read_window<RADIX>(job.window, first, weights);
  }
#pragma unroll
  for (int n = 0; n < RADIX; ++n) {
    reals[n] *= weights[n];
  }
}

#endif

// A segment's trend, fitted by a team of threads.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_TREND_CUH
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_TREND_CUH

#include "gpu/arrays/spectrogram/formulas.h"
#include "gpu/cuda.cuh"

/// Sums over each `team` neighbouring threads, a power of two. The whole block must call it.
static __device__ __forceinline__ float cp_team_sum(float value, unsigned thread, int team) {
  __shared__ float warp_sums[CP_WARP];
  if (team <= CP_WARP) {
    return cp_warp_sum(value, team);
  }
  value = cp_warp_sum(value, CP_WARP);
  if (thread % CP_WARP == 0) {
    warp_sums[thread / CP_WARP] = value;
  }
  __syncthreads();
  const int n_warps = team / CP_WARP;
  value = cp_warp_sum(warp_sums[(thread & -team) / CP_WARP + (thread & (n_warps - 1))], n_warps);
  __syncthreads();
  return value;
}

/// Fits a trend to the sums of a team's members.
static __device__ __forceinline__ CpTrend cp_team_fit(const CpFraming& framing, float sum,
                                                      float moment, int thread, int team) {
  moment = framing.detrend == CP_DETREND_LINEAR ? cp_team_sum(moment, thread, team) : 0;
  return cp_trend_fit(cp_team_sum(sum, thread, team), moment, framing.segment);
}

/// Adds up `count` quads, `step` apart, less `first`. Their moments are about `start`.
template <bool WITH_MOMENT>
static __device__ __forceinline__ void cp_add_quads(const float4* quad, int count, int step,
                                                    float first, float start, float* sum,
                                                    float* moment) {
#pragma unroll 8
  for (int i = 0; i < count; ++i, quad += step, start += 4 * step) {
    const float4 read = __ldg(quad);
    const float4 rest = {read.x - first, read.y - first, read.z - first, read.w - first};
    const float part = (rest.x + rest.y) + (rest.z + rest.w);
    *sum += part;
    if (WITH_MOMENT) {
      *moment += part * start + rest.y + 2 * rest.z + 3 * rest.w;
    }
  }
}

/// Reads a segment and fits its trend. A team that has none gives NULL.
static __device__ __forceinline__ CpTrend cp_team_trend(const CpFraming& framing,
                                                        const float* samples, int thread,
                                                        int team) {
  float sum = 0;
  float moment = 0;
  if (samples) {
    const int member = thread & (team - 1);
    const float first = __ldg(samples);
    const int n_before = min((int)(-(uintptr_t)samples / sizeof(float) % 4), framing.segment);
    const int n_quads = (unsigned)(framing.segment - n_before) / 4;
    const float4* const quad = (const float4*)(samples + n_before) + member;
    const int count = (n_quads - member + team - 1) >> (31 - __clz(team));
    const float start = cp_from_middle(n_before + 4 * member, framing.segment);
    if (framing.detrend == CP_DETREND_LINEAR) {
      cp_add_quads<true>(quad, count, team, first, start, &sum, &moment);
    } else {
      cp_add_quads<false>(quad, count, team, first, start, &sum, &moment);
    }
#pragma unroll 1
    for (int i = member; i < framing.segment - 4 * n_quads; i += team) { // The ends
      const int n = i < n_before ? i : i + 4 * n_quads;
      sum += samples[n] - first;
      moment += (samples[n] - first) * cp_from_middle(n, framing.segment);
    }
  }
  return cp_team_fit(framing, sum, moment, thread, team);
}

#endif

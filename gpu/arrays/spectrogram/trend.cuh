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

/// Reads a segment and fits its trend. A team that has none gives NULL.
static __device__ __forceinline__ CpTrend cp_team_trend(const CpFraming& framing,
                                                        const float* samples, int thread,
                                                        int team) {
  float sum = 0;
  float moment = 0;
  if (samples) {
    const float first = __ldg(samples);
#pragma unroll 8
    for (int n = thread & (team - 1); n < framing.segment; n += team) {
      const float rest = __ldg(samples + n) - first;
      sum += rest;
      moment += rest * cp_from_middle(n, framing.segment);
    }
  }
  return cp_team_fit(framing, sum, moment, thread, team);
}

#endif

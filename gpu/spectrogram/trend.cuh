// A segment's trend, fitted by a team of threads.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_TREND_CUH
#define COLLAPARTE_GPU_SPECTROGRAM_TREND_CUH

#include "gpu/cuda.cuh"
#include "gpu/spectrogram/formulas.h"

/// Sums over each `team` neighbouring threads, a power of two. The whole block must call it.
static __device__ __forceinline__ float cp_team_sum(float value, int thread, int team) {
  __shared__ float warp_sums[CP_WARP];
  value = cp_warp_sum(value, min(team, CP_WARP));
  if (team > CP_WARP) {
    if (thread % CP_WARP == 0) {
      warp_sums[thread / CP_WARP] = value;
    }
    __syncthreads();
    const int n_warps = team / CP_WARP;
    value = cp_warp_sum(warp_sums[(thread & -team) / CP_WARP + (thread & (n_warps - 1))], n_warps);
    __syncthreads();
  }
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
  constexpr int IN_FLIGHT = 8;
  float sum = 0;
  float moment = 0;
  if (samples) {
    const int member = thread & (team - 1);
    const float first = __ldg(samples);
    const int n_before = min(-(uintptr_t)samples / sizeof(float) % 4, (size_t)framing.segment);
    const int n_quads = (framing.segment - n_before) / 4;
    const float4* const quads = (const float4*)(samples + n_before);
    for (int i = member; i < n_quads; i += IN_FLIGHT * team) {
      const float start = cp_from_middle(n_before + 4 * i, framing.segment);
      float4 read[IN_FLIGHT];
#pragma unroll
      for (int j = 0; j < IN_FLIGHT; ++j) {
        read[j] = __ldg(quads + min(i + j * team, n_quads - 1));
      }
#pragma unroll
      for (int j = 0; j < IN_FLIGHT; ++j) {
        const float4 rest = {read[j].x - first, read[j].y - first, read[j].z - first,
                             read[j].w - first};
        const float part = rest.x + rest.y + rest.z + rest.w;
        if (i + j * team < n_quads) {
          sum += part;
          moment += part * (start + 4 * j * (float)team) + rest.y + 2 * rest.z + 3 * rest.w;
        }
      }
    }
    for (int i = member; i < framing.segment - 4 * n_quads; i += team) { // The ends
      const int n = i < n_before ? i : i + 4 * n_quads;
      sum += samples[n] - first;
      moment += (samples[n] - first) * cp_from_middle(n, framing.segment);
    }
  }
  return cp_team_fit(framing, sum, moment, thread, team);
}

#endif

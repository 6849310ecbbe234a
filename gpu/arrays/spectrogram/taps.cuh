// The weights that interpolate a spectrum between its points: a Kaiser-Bessel bump.
//
// Interpolating with a bump multiplies the signal by the bump's transform, so the signal is first
// divided by that. What remains is the transform's tail, folded back onto the signal. It is below
// float32's rounding if the signal fills no more than CP_FILLED of the FFT, about its sample 0.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_TAPS_CUH
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_TAPS_CUH

#include "gpu/arrays/spectrogram/formulas.h"
#include "gpu/dft.cuh"

enum {
  CP_TAP_PAIRS = 5,
  CP_TAP_TERMS = 4, ///< Of a polynomial in the square of the offset
};

#define CP_FILLED 0.625
#define CP_BUMP_BETA (0.99 * M_PI * CP_TAP_PAIRS * (2 - CP_FILLED))
#define CP_BUMP_SCALE 5e-9 ///< Brings the peak to about 1

CP_FORMULA constexpr double cp_bump(double distance) {
  const double ratio = distance / CP_TAP_PAIRS;
  return CP_BUMP_SCALE * cp_bessel_i0(CP_BUMP_BETA * CP_BUMP_BETA * (1 - ratio * ratio));
}

/// At a sample that lies `share` of the FFT's size from sample 0.
static inline double cp_bump_transform(double share) {
  const double root = sqrt(pow(CP_BUMP_BETA, 2) - pow(2 * M_PI * CP_TAP_PAIRS * share, 2));
  return CP_BUMP_SCALE * 2 * CP_TAP_PAIRS * sinh(root) / root;
}

/// The polynomial that meets the bump at Chebyshev's nodes within half a point of `middle`.
struct CpTapFit {
  float terms[2 * CP_TAP_TERMS] = {};

  __device__ constexpr explicit CpTapFit(double middle) {
    constexpr int COUNT = 2 * CP_TAP_TERMS;
    double nodes[COUNT] = {};
    double values[COUNT] = {};
    for (int i = 0; i < COUNT; ++i) {
      nodes[i] = cp_twiddle(2 * i + 1, 4 * COUNT).x / 2;
      values[i] = cp_bump(middle + nodes[i]);
    }
    for (int order = 1; order < COUNT; ++order) { // Newton's divided differences
      for (int i = COUNT - 1; i >= order; --i) {
        values[i] = (values[i] - values[i - 1]) / (nodes[i] - nodes[i - order]);
      }
    }
    for (int node = COUNT - 1; node >= 0; --node) { // Multiplied out
      for (int i = node; i < COUNT - 1; ++i) {
        values[i] -= nodes[node] * values[i + 1];
      }
    }
    for (int i = 0; i < COUNT; ++i) {
      terms[i] = (float)values[i];
    }
  }
};

/// The spectrum at `offset` from the middle between points[0] and points[1], which is at most a
/// half. The two taps of a pair share the even and the odd terms of their weights.
template <int PAIR = 0>
static __device__ __forceinline__ float2 cp_interpolate(const float2* points, float offset) {
  constexpr CpTapFit fit(PAIR + 0.5);
  float even = fit.terms[2 * CP_TAP_TERMS - 2];
  float odd = fit.terms[2 * CP_TAP_TERMS - 1];
#pragma unroll
  for (int i = 2 * CP_TAP_TERMS - 4; i >= 0; i -= 2) {
    even = fmaf(even, offset * offset, fit.terms[i]);
    odd = fmaf(odd, offset * offset, fit.terms[i + 1]);
  }
  float2 sum = {-0.F, -0.F}; // Adding to these costs nothing
  if constexpr (PAIR + 1 < CP_TAP_PAIRS) {
    sum = cp_interpolate<PAIR + 1>(points, offset);
  }
  const float below = fmaf(odd, offset, even);
  const float above = fmaf(odd, -offset, even);
  return {sum.x + below * points[-PAIR].x + above * points[PAIR + 1].x,
          sum.y + below * points[-PAIR].y + above * points[PAIR + 1].y};
}

#endif

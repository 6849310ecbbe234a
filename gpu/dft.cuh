// The DFT of a few points in one thread's registers, for powers of two.
#ifndef COLLAPARTE_GPU_DFT_CUH
#define COLLAPARTE_GPU_DFT_CUH

#include "gpu/cuda.cuh"
#include "gpu/formula.h"

CP_FORMULA float2 cp_times(float2 a, float2 b) {
  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

/// e^(-2 pi i steps / circle), by a series that the compiler can sum.
CP_FORMULA constexpr float2 cp_twiddle(int steps, int circle) {
  const double angle = -2 * M_PI * steps / circle;
  double parts[] = {0, 0};
  double term = 1;
  for (int n = 0; n < 40; term *= angle / ++n) {
    parts[n % 2] += n % 4 < 2 ? term : -term;
  }
  return {(float)parts[0], (float)parts[1]};
}

template <int SIZE> struct CpCircle {
  float2 at[SIZE] = {};
  __device__ constexpr CpCircle() {
    for (int i = 0; i < SIZE; ++i) {
      at[i] = cp_twiddle(i, SIZE);
    }
  }
};

/// Makes a + wb and a - wb, where w turns back by `steps`.
template <int CIRCLE>
static __device__ __forceinline__ void cp_butterfly(float2& a, float2& b, int steps) {
  constexpr CpCircle<CIRCLE> circle;
  if (steps == 0 || 4 * steps == CIRCLE) {
    const float2 turned = steps ? float2{b.y, -b.x} : b;
    b = {a.x - turned.x, a.y - turned.y};
    a = {a.x + turned.x, a.y + turned.y};
  } else {
    const float2 w = circle.at[steps];
    const float2 sum = {fmaf(w.x, b.x, fmaf(-w.y, b.y, a.x)), fmaf(w.x, b.y, fmaf(w.y, b.x, a.y))};
    b = {fmaf(2, a.x, -sum.x), fmaf(2, a.y, -sum.y)};
    a = sum;
  }
}

/// The DFT of RADIX points, STRIDE apart. Real ones take half the work.
template <int RADIX, int STRIDE = 1, bool IS_REAL = false>
static __device__ __forceinline__ void cp_thread_dft(const float2* points, float2* bins) {
  if constexpr (RADIX == 1) {
    bins[0] = points[0];
  } else {
    constexpr int PART = RADIX / 2;
    cp_thread_dft<PART, 2 * STRIDE, IS_REAL>(points, bins);
    cp_thread_dft<PART, 2 * STRIDE, IS_REAL>(points + STRIDE, bins + PART);
#pragma unroll
    for (int k = 0; k < PART; ++k) {
      cp_butterfly<RADIX>(bins[k], bins[PART + k], k);
    }
#pragma unroll
    for (int k = 1; k < RADIX && IS_REAL; ++k) { // Leaves the compiler half the butterflies to drop
      if (2 * (k % PART) > PART || (2 * (k % PART) % PART == 0 && 2 * k > RADIX)) {
        bins[k] = {bins[RADIX - k].x, -bins[RADIX - k].y};
      }
    }
  }
}

#endif

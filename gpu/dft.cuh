// The DFT of a few points in one thread's registers, for any number of them.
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

CP_FORMULA constexpr int cp_least_factor(int n) {
  int factor = 2;
  while (n % factor) {
    ++factor;
  }
  return factor;
}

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

/// The same for an odd number of points, of which the nth is first turned back by n `steps`.
template <int CIRCLE, int COUNT>
static __device__ __forceinline__ void cp_odd_butterfly(float2* points, int steps) {
  constexpr CpCircle<CIRCLE> circle;
  constexpr int STRIDE = CIRCLE / COUNT;
  float2 sums[COUNT / 2 + 1] = {points[0]};
  float2 differences[COUNT / 2 + 1];
#pragma unroll
  for (int n = 1; n <= COUNT / 2; ++n) {
    sums[n] = steps ? cp_times(points[n * STRIDE], circle.at[n * steps]) : points[n * STRIDE];
    differences[n] = points[(COUNT - n) * STRIDE];
    cp_butterfly<CIRCLE>(sums[n], differences[n], (COUNT - n) * steps);
    points[0] = {points[0].x + sums[n].x, points[0].y + sums[n].y};
  }
#pragma unroll
  for (int k = 1; k <= COUNT / 2; ++k) {
    float2 even = sums[0];
    float2 odd = {-0.F, -0.F}; // Adding to these costs nothing
#pragma unroll
    for (int n = 1; n <= COUNT / 2; ++n) {
      const float2 w = circle.at[n * k % COUNT * STRIDE];
      even = {even.x + w.x * sums[n].x, even.y + w.x * sums[n].y};
      odd = {odd.x - w.y * differences[n].y, odd.y + w.y * differences[n].x};
    }
    points[k * STRIDE] = {even.x + odd.x, even.y + odd.y};
    points[(COUNT - k) * STRIDE] = {even.x - odd.x, even.y - odd.y};
  }
}

/// The DFT of RADIX points, STRIDE apart. Real ones take half the work.
template <int RADIX, int STRIDE = 1, bool IS_REAL = false>
static __device__ __forceinline__ void cp_thread_dft(const float2* points, float2* bins) {
  if constexpr (RADIX == 1) {
    bins[0] = points[0];
  } else {
    constexpr int COUNT = cp_least_factor(RADIX);
    constexpr int PART = RADIX / COUNT;
#pragma unroll
    for (int n = 0; n < COUNT; ++n) {
      cp_thread_dft<PART, COUNT * STRIDE, IS_REAL>(points + n * STRIDE, bins + n * PART);
    }
#pragma unroll
    for (int k = 0; k < PART; ++k) {
      if constexpr (COUNT == 2) {
        cp_butterfly<RADIX>(bins[k], bins[PART + k], k);
      } else {
        cp_odd_butterfly<RADIX, COUNT>(bins + k, k);
      }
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

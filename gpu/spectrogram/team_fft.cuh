// An FFT inside a kernel, for sizes that are powers of two.
//
// A team of threads holds SIZE complex points, POINTS to a thread: member t has those at t, t +
// TEAM, t + 2 TEAM and so on, both before and after. Each pass of Stockham's algorithm is a DFT in
// every thread's registers, and between passes the points change hands in shared memory.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_TEAM_FFT_CUH
#define COLLAPARTE_GPU_SPECTROGRAM_TEAM_FFT_CUH

#include "gpu/cuda.cuh"
#include "gpu/formula.h"

/// A team wider than a warp needs the whole block to keep step with it.
static __device__ __forceinline__ void cp_team_sync(int team) {
  if (team > CP_WARP) {
    __syncthreads();
  } else {
    __syncwarp();
  }
}

/// Gives every member the team's sum. `scratch` is the team's, with a float for each warp.
static __device__ __forceinline__ float cp_team_sum(float value, int team, float* scratch) {
  value = cp_warp_sum(value, min(team, CP_WARP));
  if (team > CP_WARP) {
    if (threadIdx.x % CP_WARP == 0) {
      scratch[threadIdx.x % team / CP_WARP] = value;
    }
    __syncthreads();
    value = cp_warp_sum(scratch[threadIdx.x % (team / CP_WARP)], team / CP_WARP);
    __syncthreads();
  }
  return value;
}

static __device__ __forceinline__ float2 cp_rotate(float2 point, float2 twiddle) {
  return {point.x * twiddle.x - point.y * twiddle.y, point.x * twiddle.y + point.y * twiddle.x};
}

/// cos(2 pi steps / 32) for up to half a circle. It folds to a constant.
static __device__ __forceinline__ float cp_cosine_32(int steps) {
  const float quadrant[] = {1,           0.98078528F, 0.92387953F,
                            0.83146961F, 0.70710678F, 0.55557023F,
                            0.38268343F, 0.19509032F, 0};
  return steps > 8 ? -quadrant[16 - steps] : quadrant[steps];
}

/// Makes a + wb and a - wb, where w turns back by `steps` 32nds of a circle.
static __device__ __forceinline__ void cp_butterfly(float2& a, float2& b, int steps) {
  if (steps % 8 == 0) {
    const float2 turned = steps ? float2{b.y, -b.x} : b;
    b = {a.x - turned.x, a.y - turned.y};
    a = {a.x + turned.x, a.y + turned.y};
  } else {
    const float cosine = cp_cosine_32(steps);
    const float sine = cp_cosine_32(abs(8 - steps));
    const float2 sum = {fmaf(cosine, b.x, fmaf(sine, b.y, a.x)),
                        fmaf(cosine, b.y, fmaf(-sine, b.x, a.y))};
    b = {fmaf(2, a.x, -sum.x), fmaf(2, a.y, -sum.y)};
    a = sum;
  }
}

/// The DFT of up to 32 points, STRIDE apart, in one thread's registers.
template <int RADIX, int STRIDE>
static __device__ __forceinline__ void cp_thread_dft(const float2* points, float2* bins) {
  if constexpr (RADIX == 1) {
    bins[0] = points[0];
  } else {
    cp_thread_dft<RADIX / 2, 2 * STRIDE>(points, bins);
    cp_thread_dft<RADIX / 2, 2 * STRIDE>(points + STRIDE, bins + RADIX / 2);
#pragma unroll
    for (int k = 0; k < RADIX / 2; ++k) {
      cp_butterfly(bins[k], bins[RADIX / 2 + k], k * (32 / RADIX));
    }
  }
}

/// Where a point lies in shared memory. The gaps keep a warp's accesses in different banks.
CP_FORMULA int cp_fft_place(int index, int points) {
  return index + index / points;
}

/// Hands on the results of a pass that joined transforms of length DONE. Real and imaginary parts
/// take turns, which halves the shared memory.
template <int SIZE, int POINTS, int DONE>
static __device__ __forceinline__ void cp_fft_exchange(float2* points, int member, float* scratch) {
  constexpr int TEAM = SIZE / POINTS;
  float* const to = scratch + cp_fft_place(member / DONE * DONE * POINTS + member % DONE, POINTS);
  const float* const from = scratch + cp_fft_place(member, POINTS);
  const auto exchange = [&](float float2::*part) {
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
      to[cp_fft_place(i * DONE, POINTS)] = points[i].*part;
    }
    cp_team_sync(TEAM);
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
      points[i].*part = from[cp_fft_place(i * TEAM, POINTS)];
    }
    cp_team_sync(TEAM);
  };
  exchange(&float2::x);
  exchange(&float2::y);
}

/// Transforms the team's points. `scratch` is the team's, of cp_fft_place(SIZE, POINTS) floats.
template <int SIZE, int POINTS, int DONE = 1>
static __device__ __forceinline__ void cp_team_fft(float2* points, int member, float* scratch,
                                                   const float2* twiddles) {
  constexpr int RADIX = SIZE / DONE < POINTS ? SIZE / DONE : POINTS;
  constexpr int N_DFTS = POINTS / RADIX;
#pragma unroll
  for (int dft = 0; dft < N_DFTS; ++dft) {
    const float2* const own = twiddles + DONE * RADIX + (member + dft * (SIZE / POINTS)) % DONE;
#pragma unroll
    for (int i = 1; i < RADIX && DONE > 1; ++i) {
      points[dft + i * N_DFTS] = cp_rotate(points[dft + i * N_DFTS], __ldg(own + i * DONE));
    }
    float2 bins[RADIX];
    cp_thread_dft<RADIX, N_DFTS>(points + dft, bins);
#pragma unroll
    for (int i = 0; i < RADIX; ++i) {
      points[dft + i * N_DFTS] = bins[i];
    }
  }
  if constexpr (DONE * RADIX < SIZE) {
    cp_fft_exchange<SIZE, POINTS, DONE>(points, member, scratch);
    cp_team_fft<SIZE, POINTS, DONE * RADIX>(points, member, scratch, twiddles);
  }
}

/// e^(-2 pi i steps / circle), correctly rounded.
static inline float2 cp_twiddle(int steps, int circle) {
  const double angle = -2 * M_PI * steps / circle;
  return {(float)cos(angle), (float)sin(angle)};
}

/// Fills a table of 2 `size` twiddles. A pass that makes transforms of length n reads from n on.
static inline void cp_team_fft_twiddles(int size, int points, float2* twiddles) {
  for (int done = points; done < size; done *= points) {
    const int length = min(done * points, size);
    for (int i = 0; i < length; ++i) {
      twiddles[length + i] = cp_twiddle(i / done * (i % done), length);
    }
  }
}

#endif

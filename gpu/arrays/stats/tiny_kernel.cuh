// The kernel for tiny batches. Each is read once, into the registers of a team of neighbours in a
// warp, and stays there for all its rounds.
#ifndef COLLAPARTE_GPU_ARRAYS_STATS_TINY_KERNEL_CUH
#define COLLAPARTE_GPU_ARRAYS_STATS_TINY_KERNEL_CUH

#include "gpu/arrays/stats/tally_cuda.cuh"

#include <limits.h>

constexpr unsigned TINY_THREADS = 64;
// Vectors for each thread. A shorter hand leaves registers for more blocks on a multiprocessor.
constexpr int FULL_HAND = 16;
constexpr int SHORT_HAND = 12;
constexpr int LEAST_HAND = 5;
template <int VECTORS> constexpr int HAND_BLOCKS = 8;
template <> constexpr int HAND_BLOCKS<SHORT_HAND> = 10;
template <> constexpr int HAND_BLOCKS<LEAST_HAND> = 16;

/// A thread's share of a batch: every `team`th of the aligned vectors that it reaches into.
template <typename T, int VECTORS> struct Hand {
  int n_vectors;   ///< That are in use
  int first, step; ///< Of their indices in the batch. The first may lie before it
  T vectors[VECTORS][LANES<T>];

  /// Calls `visit` with each value and its index. Unrolled, it leaves them in registers.
  template <typename Visit> __device__ __forceinline__ void for_each(Visit visit) {
#pragma unroll
    for (int i = 0; i < VECTORS && i < n_vectors; ++i) {
      for (int lane = 0; lane < LANES<T>; ++lane) {
        visit(vectors[i][lane], (unsigned)(first + i * step + lane));
      }
    }
  }

  /// Takes what counts of a batch, and NaN for the rest.
  __device__ __forceinline__ Hand(const CpStatsJob& job, const T* all, size_t batch, unsigned team,
                                  int count)
      : n_vectors(count) {
    const unsigned length = job.length, pitch = job.pitch, width = job.width;
    const T* const values = all + batch * length;
    first = (threadIdx.x & (team - 1)) * LANES<T> - (uintptr_t)values % sizeof(int4) / sizeof(T);
    step = team * LANES<T>;
    if (batch < LANES<T> || batch + LANES<T> >= job.n_batches) { // Vectors might leave the array
      for_each([&](T& x, unsigned index) { x = values[min(index, length - 1)]; });
    } else {
#pragma unroll
      for (int i = 0; i < VECTORS; ++i) {
        if (first + i * step < (int)length) {
          const int4 vector = __ldg((const int4*)(values + first + i * step));
          memcpy(vectors[i], &vector, sizeof vector);
        }
      }
    }
    for_each([&](T& x, unsigned index) { x = index < length ? x : (T)NAN; });
    if (width < pitch) {
      const unsigned column_share = UINT_MAX / pitch + 1; // Of a row, in fixed point
      for_each([&](T& x, unsigned index) {
        x = __umulhi(index * column_share, pitch) < width ? x : (T)NAN;
      });
    }
  }

  __device__ __forceinline__ Sums<unsigned, T> sum(CpLimits limits) const {
    Tally<T> tally(limits);
#pragma unroll
    for (int i = 0; i < VECTORS && i < n_vectors; ++i) {
      tally.add(vectors[i]);
    }
    return tally.sums;
  }
};

/// A warp stays together: spare teams repeat the last batch, and early ones their last round.
template <typename T, int VECTORS>
static __global__ void __launch_bounds__(TINY_THREADS, HAND_BLOCKS<VECTORS>)
    measure_tiny(const CpStatsJob job, const T* values, CpStats* results, unsigned team,
                 int n_vectors) {
  const size_t batch = (size_t)blockIdx.x * (TINY_THREADS / team) + threadIdx.x / team;
  const Hand<T, VECTORS> hand(job, values, MIN(batch, job.n_batches - 1), team, n_vectors);
  CpClip clip = cp_clip_start(job.limits, job.rule.rounds);
  CpMoments kept;
  do {
    kept = warp_merge(hand.sum(clip.limits), team);
    clip = cp_clip_is_over(clip) ? clip : cp_clip_advance(clip, kept, job.rule.sigma);
  } while (__any_sync(~0U, !cp_clip_is_over(clip)));
  if (batch < job.n_batches && threadIdx.x % team == 0) {
    results[batch] = cp_moments_to_stats(kept);
  }
}

#endif

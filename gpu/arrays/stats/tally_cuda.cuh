// A block's loops over values, and the merging of its threads' moments.
#ifndef COLLAPARTE_GPU_ARRAYS_STATS_TALLY_CUDA_CUH
#define COLLAPARTE_GPU_ARRAYS_STATS_TALLY_CUDA_CUH

#include "gpu/arrays/stats/job.h"
#include "gpu/cuda.cuh"

/// The values in a vector, the most that a thread can load at once.
template <typename T> constexpr int LANES = 16 / sizeof(T);

/// Limits in the values' own type, rounded inward so that they include the same values.
template <typename T> struct Range {
  T low, high;

  __device__ explicit Range(CpLimits limits) {
    if constexpr (sizeof(T) == sizeof(float)) {
      low = __double2float_ru(limits.low), high = __double2float_rd(limits.high);
    } else {
      low = limits.low, high = limits.high;
    }
  }

  __device__ bool has(T x) const {
    return x >= low && x <= high;
  }
};

/// The sums of x - pivot and of its square.
template <typename Count, typename T> struct Sums {
  Count count;
  T pivot, min, max;
  double sum, squares;
};

static __device__ __forceinline__ Sums<double, double> sums_of(CpMoments moments) {
  return {moments.count, moments.mean, moments.min, moments.max, 0, moments.scatter};
}

/// One thread's sums of the values within a range, about the first of them.
template <typename T> struct Tally {
  Range<T> range;
  Sums<unsigned, T> sums = {};

  __device__ explicit Tally(CpLimits limits) : range(limits) {
  }

  template <int N> __device__ void add(const T (&values)[N]) {
    auto& [count, pivot, min, max, sum, squares] = sums;
    if (count == 0) {
      for (int i = 0; i < N; ++i) {
        pivot = range.has(values[i]) ? values[i] : pivot;
      }
      min = max = pivot;
    }
    // A value that is left out counts as the pivot, which changes no sum and needs no branch.
    for (int i = 0; i < N; ++i) {
      const bool is_kept = range.has(values[i]);
      const T x = is_kept ? values[i] : pivot;
      const double distance = (double)x - (double)pivot;
      count += is_kept;
      sum += distance;
      squares += distance * distance;
      min = fmin(min, x);
      max = fmax(max, x);
    }
  }
};

/// Gives each `team` of neighbours in a warp its moments.
template <typename Count, typename T>
static __device__ __forceinline__ CpMoments warp_merge(Sums<Count, T> own, int team = CP_WARP) {
  const unsigned holders = __ballot_sync(~0U, own.count > 0) >> (threadIdx.x % CP_WARP & -team);
  const double pivot = __shfl_sync(~0U, own.pivot, __ffs(holders) - 1, team);
  double sum = own.sum, squares = own.squares;
  cp_sums_shift(own.count, own.pivot - pivot, &sum, &squares);
  T min = own.count > 0 ? own.min : (T)INFINITY;
  T max = own.count > 0 ? own.max : (T)-INFINITY;
  for (int distance = team / 2; distance > 0; distance /= 2) {
    const auto other = [=](auto x) { return __shfl_xor_sync(~0U, x, distance); };
    min = fmin(min, other(min));
    max = fmax(max, other(max));
    own.count += other(own.count);
    sum += other(sum);
    squares += other(squares);
  }
  return cp_moments_from_sums(own.count, pivot, sum, squares, min, max);
}

/// Gives every thread the moments of the block, whose size is a power of two.
template <typename Count, typename T>
static __device__ __noinline__ CpMoments block_merge(Sums<Count, T> sums) {
  __shared__ CpMoments of_warps[CP_WARP];
  __shared__ CpMoments of_block;
  const unsigned n_warps = blockDim.x / CP_WARP;
  CpMoments own = warp_merge(sums);
  if (n_warps == 1) {
    return own;
  }
  if (threadIdx.x % CP_WARP == 0) {
    of_warps[threadIdx.x / CP_WARP] = own;
  }
  __syncthreads();
  if (threadIdx.x < CP_WARP) {
    own = warp_merge(sums_of(of_warps[threadIdx.x & (n_warps - 1)]), n_warps);
    if (threadIdx.x == 0) {
      of_block = own;
    }
  }
  __syncthreads();
  return of_block;
}

/// Consecutive values of a batch. Those in ignored columns are given as NaN.
/// Each thread keeps so many LOADS of 16 bytes in flight.
template <typename T, int LOADS> struct Span {
  const T* values;
  size_t length;
  size_t first_column, width, pitch;

  __device__ Span(const CpStatsJob& job, const T* all, size_t batch, size_t first, size_t count)
      : values(all + batch * job.length + first), length(count),
        first_column(job.first_column + first), width(job.width), pitch(job.pitch) {
  }

  __device__ T at(size_t index) const {
    const bool counts =
        index < length && (width == pitch || (first_column + index) % pitch < width);
    return counts ? values[index] : (T)NAN;
  }

  /// Shares the values among the block's threads, which get them as small arrays.
  template <typename Visit> __device__ __forceinline__ void walk(Visit visit) const {
    const size_t head = MIN(-(uintptr_t)values % 16 / sizeof(T), length);
    const size_t n_vectors = (length - head) / LANES<T>;
    const size_t end = head + n_vectors * LANES<T>;
    if (width == pitch) {
      walk_vectors<false>(head, n_vectors, visit);
    } else {
      walk_vectors<true>(head, n_vectors, visit);
    }
    const size_t loose = threadIdx.x < head ? threadIdx.x : end + threadIdx.x - head;
    if (loose < length) {
      const T one[] = {at(loose)};
      visit(one);
    }
  }

private:
  template <bool HAS_OFFSET, typename Visit>
  __device__ __forceinline__ void walk_vectors(size_t head, size_t n_vectors, Visit visit) const {
    const int4* const vectors = (const int4*)(values + head);
    size_t column = HAS_OFFSET ? (first_column + head + threadIdx.x * LANES<T>) % pitch : 0;
    const size_t column_step = HAS_OFFSET ? blockDim.x * LANES<T> % pitch : 0;
    const auto take = [&](int4 vector) {
      T lanes[LANES<T>];
      memcpy(lanes, &vector, sizeof lanes);
      if constexpr (HAS_OFFSET) {
        blank_ignored(lanes, column);
        column += column_step;
        column -= column >= pitch ? pitch : 0;
      }
      visit(lanes);
    };
    size_t i = threadIdx.x;
    for (; i + (LOADS - 1) * blockDim.x < n_vectors; i += LOADS * blockDim.x) {
      int4 loaded[LOADS];
#pragma unroll
      for (int k = 0; k < LOADS; ++k) {
        loaded[k] = __ldcs(vectors + i + k * blockDim.x); // Leaves the cache to the tails
      }
#pragma unroll
      for (int k = 0; k < LOADS; ++k) {
        take(loaded[k]);
      }
    }
#pragma unroll 1
    for (; i < n_vectors; i += blockDim.x) {
      take(__ldcs(vectors + i));
    }
  }

  __device__ __forceinline__ void blank_ignored(T (&lanes)[LANES<T>], size_t column) const {
    if (width < column + LANES<T>) {
      for (T& x : lanes) {
        x = column < width ? x : (T)NAN;
        column = column + 1 < pitch ? column + 1 : 0;
      }
    }
  }
};

/// Gives every thread of the block the moments of the values within the limits.
template <typename T, int LOADS>
static __device__ __forceinline__ CpMoments measure(const Span<T, LOADS>& span, CpLimits limits) {
  Tally<T> tally(limits);
  span.walk([&](const auto& values) { tally.add(values); });
  return block_merge(tally.sums);
}

#endif

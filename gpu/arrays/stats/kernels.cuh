// The kernels for batches: one for large ones, one for small ones.
#ifndef COLLAPARTE_GPU_ARRAYS_STATS_KERNELS_CUH
#define COLLAPARTE_GPU_ARRAYS_STATS_KERNELS_CUH

#include "gpu/arrays/stats/tally_cuda.cuh"

#include <cooperative_groups.h>

// For large batches, one block on each multiprocessor has the registers for many loads at once.
constexpr int THREADS = 512;
constexpr int LARGE_LOADS = 8;
// Small batches spend longer merging, which many small blocks hide.
constexpr int MAX_SMALL_THREADS = 256;
constexpr int SMALL_LOADS = 4;
constexpr int CLIPPING_BLOCKS = 3; // That share a multiprocessor
constexpr int SAMPLES_PER_THREAD = 8;

struct Part {
  CpMoments core;
  CpMoments kept; ///< In the current round
  CpPartState state;
};

/// How large batches are cut into parts, and the memory in which their rounds meet.
struct Partition {
  size_t parts_per_batch;
  size_t part_length;
  unsigned tail_room; ///< For each thread
  Part* parts;
  CpClip* clips;
  int* rounds_needed; ///< By any batch, as far as is known
  unsigned* n_tails;  ///< [part][thread]
  void* tails; ///< [part][tail][thread]. No atomics place them, so every run adds in one order
};

/// One thread's tails in one part.
template <typename T> struct Tails {
  T* values; ///< A block's threads apart
  unsigned* count;
  unsigned room;

  __device__ CpMoments measure(CpLimits limits) const {
    constexpr int AT_ONCE = 8;
    Tally<T> tally(limits);
    for (unsigned first = 0, end = *count; first < end; first += AT_ONCE) {
      T some[AT_ONCE];
      for (int i = 0; i < AT_ONCE; ++i) {
        some[i] = first + i < end ? values[(first + i) * blockDim.x] : (T)NAN;
      }
      tally.add(some);
    }
    return block_merge(tally.sums);
  }
};

template <typename T, int LOADS>
static __device__ __forceinline__ CpLimits guess_core(const Span<T, LOADS>& span,
                                                      const CpClip& batch, double sigma) {
  T sample[SAMPLES_PER_THREAD];
  for (int i = 0; i < SAMPLES_PER_THREAD; ++i) {
    sample[i] = span.at(span.length / SAMPLES_PER_THREAD * i + threadIdx.x);
  }
  CpClip clip = cp_clip_start_sample(batch);
  while (!cp_clip_is_over(clip)) {
    Tally<T> tally(clip.limits);
    tally.add(sample);
    clip = cp_clip_advance(clip, block_merge(tally.sums), sigma);
  }
  return cp_guess_core(clip.kept, sigma, batch.limits);
}

/// Sums the core, and sets the tails aside.
template <typename T, int LOADS>
static __device__ __forceinline__ Part split(const Span<T, LOADS>& span, CpLimits core,
                                             const Tails<T>& tails) {
  Tally<T> tally(core);
  unsigned count = 0;
  span.walk([&](const auto& values) {
    tally.add(values);
    for (const T x : values) {
      if (x < tally.range.low || x > tally.range.high) {
        tails.values[min(count++, tails.room - 1) * blockDim.x] = x;
      }
    }
  });
  *tails.count = count;
  const bool is_crowded = __syncthreads_or(count > tails.room);
  return {block_merge(tally.sums), {}, is_crowded ? CP_PART_CROWDED : CP_PART_SPLIT};
}

/// Brings a part up to date with the limits of its batch, reading as little as it can.
template <typename T, int LOADS>
static __device__ __forceinline__ Part clip_part(Part part, const Span<T, LOADS>& span,
                                                 const Tails<T>& tails, const CpClip& clip,
                                                 double sigma) {
  bool tails_do = part.state == CP_PART_SPLIT && cp_moments_within(part.core, clip.limits);
  if (!tails_do && part.state != CP_PART_CROWDED && clip.rounds_left > 0 && tails.room > 0) {
    part = split(span, guess_core(span, clip, sigma), tails);
    tails_do = part.state == CP_PART_SPLIT;
  }
  part.kept = tails_do ? cp_moments_merge(part.core, tails.measure(clip.limits))
                       : measure(span, clip.limits);
  return part;
}

static __device__ CpMoments merge_parts(const Partition& partition, size_t batch) {
  CpMoments own = cp_moments_none();
  for (size_t i = threadIdx.x; i < partition.parts_per_batch; i += THREADS) {
    own = cp_moments_merge(own, partition.parts[batch * partition.parts_per_batch + i].kept);
  }
  return block_merge(sums_of(own));
}

/// All the rounds in one cooperative launch: blocks measure parts, meet, merge them, and meet
/// again.
template <typename T, bool CLIPS>
static __global__ void __launch_bounds__(THREADS, 1)
    measure_large(const CpStatsJob job, const T* values, const Partition partition,
                  CpStats* results) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const size_t n_parts = job.n_batches * partition.parts_per_batch;
  if (grid.thread_rank() == 0) {
    *partition.rounds_needed = 0;
  }
  for (int round = 0;; ++round) {
    const auto clip_of = [&](size_t batch) {
      return round == 0 ? cp_clip_start(job.limits, job.rule.rounds) : partition.clips[batch];
    };
    for (size_t index = blockIdx.x; index < n_parts; index += gridDim.x) {
      const size_t batch = index / partition.parts_per_batch;
      const size_t first = index % partition.parts_per_batch * partition.part_length;
      const Span<T, LARGE_LOADS> span(job, values, batch, first,
                                      MIN(partition.part_length, job.length - first));
      const CpClip clip = clip_of(batch);
      if (cp_clip_is_over(clip)) {
        continue;
      }
      Part part = round == 0 ? Part{} : partition.parts[index];
      if constexpr (CLIPS) {
        const Tails<T> tails = {
            (T*)partition.tails + index * partition.tail_room * THREADS + threadIdx.x,
            partition.n_tails + index * THREADS + threadIdx.x, partition.tail_room};
        part = clip_part(part, span, tails, clip, job.rule.sigma);
      } else {
        part.kept = measure(span, clip.limits);
      }
      if (threadIdx.x == 0) {
        partition.parts[index] = part;
      }
    }
    grid.sync();
    for (size_t batch = blockIdx.x; batch < job.n_batches; batch += gridDim.x) {
      CpClip clip = clip_of(batch);
      if (cp_clip_is_over(clip)) {
        continue;
      }
      clip = cp_clip_advance(clip, merge_parts(partition, batch), job.rule.sigma);
      if (threadIdx.x == 0) {
        partition.clips[batch] = clip;
        if (cp_clip_is_over(clip)) {
          results[batch] = cp_moments_to_stats(clip.kept);
        } else {
          *partition.rounds_needed = round + 1;
        }
      }
    }
    if constexpr (!CLIPS) {
      return;
    }
    grid.sync();
    if (*partition.rounds_needed == round) {
      return;
    }
  }
}

/// A block takes a whole batch through its rounds, with the tails in shared memory.
template <typename T, bool CLIPS>
static __global__ void __launch_bounds__(MAX_SMALL_THREADS, CLIPS ? CLIPPING_BLOCKS : 4)
    measure_small(const CpStatsJob job, const T* values, unsigned tail_room, CpStats* results) {
  extern __shared__ double tail_memory[];
  unsigned n_tails = 0;
  const Tails<T> tails = {(T*)tail_memory + threadIdx.x, &n_tails, tail_room};
  for (size_t batch = blockIdx.x; batch < job.n_batches; batch += gridDim.x) {
    const Span<T, SMALL_LOADS> span(job, values, batch, 0, job.length);
    Part part = {};
    if constexpr (CLIPS) {
      for (CpClip clip = cp_clip_start(job.limits, job.rule.rounds); !cp_clip_is_over(clip);
           clip = cp_clip_advance(clip, part.kept, job.rule.sigma)) {
        part = clip_part(part, span, tails, clip, job.rule.sigma);
      }
    } else {
      part.kept = measure(span, job.limits);
    }
    if (threadIdx.x == 0) {
      results[batch] = cp_moments_to_stats(part.kept);
    }
  }
}

#endif

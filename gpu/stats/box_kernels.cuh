// The kernels for tiles and for tiny batches. Each is a box of rows, which a team of threads takes:
// a part of a warp, a warp or a block, as suits its size.
#ifndef COLLAPARTE_GPU_STATS_BOX_KERNELS_CUH
#define COLLAPARTE_GPU_STATS_BOX_KERNELS_CUH

#include "gpu/stats/tally_cuda.cuh"

constexpr unsigned MAX_TEAM = 512;
constexpr unsigned MIN_BOX_THREADS = 64; // The least team that is a whole block

/// Gives the team the moments of a box, read as if its rows were joined. All of the block calls it.
template <typename T>
static __device__ __forceinline__ CpMoments measure_box(const T* values, size_t width, size_t count,
                                                        size_t pitch, CpLimits limits,
                                                        unsigned team) {
  constexpr int AT_ONCE = 8;
  const unsigned own = threadIdx.x & (team - 1);
  const unsigned narrow = cp_least(width, 2 * MAX_TEAM); // Divides as the width does
  const unsigned column_step = team % narrow;
  const size_t gap = pitch - width;
  const size_t step = team + team / narrow * gap;
  size_t column = own % narrow;
  values += own + own / narrow * gap;
  Tally<T> tally(limits);
  for (ptrdiff_t left = count - own; left > 0; left -= AT_ONCE * team) {
    const unsigned near = cp_least(left, AT_ONCE * MAX_TEAM);
    T some[AT_ONCE];
#pragma unroll
    for (int i = 0; i < AT_ONCE; ++i) {
      some[i] = i * team < near ? *values : (T)NAN;
      values += step;
      column += column_step;
      if (column >= width) {
        column -= width, values += gap;
      }
    }
    tally.add(some);
  }
  return team > CP_WARP ? block_merge(tally.moments()) : warp_merge(tally.moments(), team);
}

/// Calls `visit` with the index of each of the team's boxes, and whether this thread is to write
/// its result. Teams that have none left repeat the last, so that the block stays together.
template <typename Visit>
static __device__ __forceinline__ void for_own_boxes(size_t count, unsigned team, Visit visit) {
  const size_t teams = blockDim.x / team;
  for (size_t first = blockIdx.x * teams; first < count; first += gridDim.x * teams) {
    const size_t index = first + threadIdx.x / team;
    visit(cp_least(index, count - 1), index < count && threadIdx.x % team == 0);
  }
}

/// Each round reads the batch again, from the cache.
template <typename T>
static __global__ void __launch_bounds__(MAX_TEAM, 2)
    measure_tiny(const CpStatsJob job, const T* values, CpStats* results, unsigned team) {
  const size_t count = (unsigned)job.length / (unsigned)job.pitch * job.width;
  for_own_boxes(job.n_batches, team, [&](size_t batch, bool writes) {
    CpClip clip = cp_clip_start(job.limits, job.rule.rounds);
    while (__any_sync(~0U, !cp_clip_is_over(clip))) {
      const CpMoments kept =
          measure_box(values + batch * job.length, job.width, count, job.pitch, clip.limits, team);
      if (!cp_clip_is_over(clip)) {
        clip = cp_clip_advance(clip, kept, job.rule.sigma);
      }
    }
    if (writes) {
      results[batch] = cp_moments_to_stats(clip.kept);
    }
  });
}

template <typename T>
static __global__ void __launch_bounds__(MAX_TEAM, 2)
    measure_tiles(const CpStatsJob job, const T* values, const CpStats* results, CpStats* tiles,
                  unsigned team) {
  for_own_boxes(job.tiling.count, team, [&](size_t index, bool writes) {
    const CpTile tile = cp_tile_at(&job, index);
    const CpMoments moments = measure_box(values + tile.first, tile.width, tile.width * tile.height,
                                          job.pitch, cp_limits_kept(results[tile.batch]), team);
    if (writes) {
      tiles[index] = cp_moments_to_stats(moments);
    }
  });
}

#endif

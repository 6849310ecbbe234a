// The kernel for tiles. Each is taken by a team of threads: a part of a warp, a warp or a block, as
// suits its size.
#ifndef COLLAPARTE_GPU_ARRAYS_STATS_TILE_KERNEL_CUH
#define COLLAPARTE_GPU_ARRAYS_STATS_TILE_KERNEL_CUH

#include "gpu/arrays/stats/tally_cuda.cuh"

constexpr unsigned MAX_TEAM = 512;
constexpr unsigned MIN_TILE_THREADS = 64; // The least team that is a whole block

/// Sums what member `own` of a team takes of a tile, which is read as if its rows were joined.
template <typename T>
static __device__ __forceinline__ Sums<unsigned, T>
sum_share(const T* values, size_t width, size_t count, size_t pitch, CpLimits limits, unsigned own,
          unsigned team) {
  constexpr int AT_ONCE = 8;
  const unsigned narrow = MIN(width, 2 * MAX_TEAM); // Divides as the width does
  const unsigned column_step = team % narrow;
  const size_t gap = pitch - width;
  const size_t step = team + team / narrow * gap;
  size_t column = own % narrow;
  values += own + own / narrow * gap;
  Tally<T> tally(limits);
  for (ptrdiff_t left = count - own; left > 0; left -= AT_ONCE * team) {
    const unsigned near = MIN(left, AT_ONCE * MAX_TEAM);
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
  return tally.sums;
}

/// A team would read only parts of sectors in a NARROW tile. So neighbouring threads read
/// neighbouring tiles, and then hand over their sums. Spare teams repeat the last tile.
template <typename T, bool NARROW>
static __global__ void __launch_bounds__(MAX_TEAM, 2)
    measure_tiles(const CpStatsJob job, const T* values, const CpStats* results, CpStats* tiles,
                  unsigned team) {
  const unsigned teams = blockDim.x / team;
  const size_t first = (size_t)blockIdx.x * teams;
  const unsigned seat = NARROW ? threadIdx.x % teams * team + threadIdx.x / teams : threadIdx.x;
  const CpTile tile = cp_tile_at(&job, MIN(first + seat / team, job.tiling.count - 1));
  Sums<unsigned, T> sums =
      sum_share(values + tile.first, tile.width, tile.width * tile.height, job.pitch,
                cp_limits_kept(results[tile.batch]), seat & (team - 1), team);
  if constexpr (NARROW) {
    __shared__ Sums<unsigned, T> seats[MAX_TEAM];
    seats[seat] = sums;
    __syncthreads();
    sums = seats[threadIdx.x];
  }
  const CpMoments moments = team > CP_WARP ? block_merge(sums) : warp_merge(sums, team);
  const size_t index = first + threadIdx.x / team;
  if (index < job.tiling.count && threadIdx.x % team == 0) {
    tiles[index] = cp_moments_to_stats(moments);
  }
}

#endif

// Where the details of a pass lie.
//
// A row in the top half of the coefficients holds details of several steps, which come from tiles
// far apart. If it is short, each of them writes only parts of memory's sectors, and that takes
// twice as long. So those sectors are fetched ahead. Where they would be most of a row, the details
// go to scratch memory instead, with no gaps, and are then gathered into whole rows.
#ifndef COLLAPARTE_GPU_HAAR_BANDS_CUH
#define COLLAPARTE_GPU_HAAR_BANDS_CUH

#include "gpu/haar/tiles.cuh"
#include "gpu/prefetch.cuh"

enum {
  MAX_DEPTH = 7,
  GATHER_ROUNDS = 8,
  MAX_GATHERED_WIDTH = 95,  ///< Longer rows lose less to split sectors than gathering costs
  MAX_FETCHED_WIDTH = 1000, ///< And these, next to nothing
};

/// The details of one step: its top right quarter, and its bottom half.
struct Band {
  float *right, *bottom;
  uint32_t right_pitch, bottom_pitch;
};

struct Bands {
  Band of[MAX_DEPTH];
};

static Bands bands_in_place(const CpHaarPass& pass) {
  Bands bands = {};
  for (int level = 0; level < pass.steps; ++level) {
    const CpHaarStep step = cp_haar_step(&pass, level, false);
    bands.of[level] = {pass.coefficients + step.half_width,
                       pass.coefficients + (size_t)step.half_height * pass.pitch, pass.pitch,
                       pass.pitch};
  }
  return bands;
}

/// Fetches both ends of each run of details in the tiles of one row. Each level has its own warps.
template <typename T>
static __device__ __forceinline__ void fetch_ends(const CpHaarPass& pass, const T& tile,
                                                  uint32_t tile_row) {
#pragma unroll
  for (int level = 0; level < T::depth; ++level) {
    const CpHaarStep step = cp_haar_step(&pass, level, false);
    const uint32_t own_y = threadIdx.x - level * (THREADS / T::depth);
    const uint32_t y = tile_row * tile.down(level) + own_y;
    if (level < pass.steps && own_y < tile.down(level) && y < step.height / 2) {
      const float* const top = pass.coefficients + (size_t)y * pass.pitch;
      const float* const bottom = top + (size_t)step.half_height * pass.pitch;
      cp_prefetch(top + step.half_width), cp_prefetch(top + step.width - 1);
      if (level > 0) {
        cp_prefetch(bottom), cp_prefetch(bottom + step.width - 1);
      }
    }
  }
}

/// Lays out in `scratch` what belongs in the top half of a first pass. Its sums are at the end.
static Bands bands_aside(const CpHaarPass& pass, float* scratch, float** sums) {
  Bands bands = bands_in_place(pass);
  for (int level = 0; level < pass.steps; ++level) {
    const CpHaarStep step = cp_haar_step(&pass, level, false);
    Band& band = bands.of[level];
    band.right = scratch, band.right_pitch = step.width - step.half_width;
    scratch += (size_t)step.half_height * band.right_pitch;
    if (level > 0) {
      band.bottom = scratch, band.bottom_pitch = step.width;
      scratch += (size_t)(step.height - step.half_height) * step.width;
    }
  }
  *sums = scratch;
  return bands;
}

/// Fills the top half. `sums` is its corner, as the later passes left it.
template <int DEPTH>
static __global__ void __launch_bounds__(THREADS)
    gather(const CpHaarPass pass, const Bands bands, const float* sums, Divisor width) {
  // Backwards, because the last details are still in the cache.
  const size_t first = (size_t)(gridDim.x - 1 - blockIdx.x) * GATHER_ROUNDS * THREADS;
  const uint32_t top = first / pass.width;
  const uint32_t left = first - (size_t)top * pass.width;
  float values[GATHER_ROUNDS];
  bool is_found[GATHER_ROUNDS];
#pragma unroll
  for (int round = 0; round < GATHER_ROUNDS; ++round) {
    const uint32_t index = left + round * THREADS + threadIdx.x;
    const uint32_t x = index - width.into(index) * pass.width;
    const uint32_t y = top + width.into(index);
    const float* from = nullptr;
    if (x >= cp_haar_side(pass.width, 1)) {
      from =
          bands.of[0].right + (size_t)y * bands.of[0].right_pitch + x - cp_haar_side(pass.width, 1);
    }
#pragma unroll
    for (int level = 1; level < DEPTH; ++level) {
      const CpHaarStep step = cp_haar_step(&pass, level, false);
      const Band band = bands.of[level];
      if (from || level >= pass.steps) {
        break;
      }
      if (y >= step.half_height) {
        from = band.bottom + (size_t)(y - step.half_height) * band.bottom_pitch + x;
      } else if (x >= step.half_width) {
        from = band.right + (size_t)y * band.right_pitch + x - step.half_width;
      }
    }
    if (!from) {
      from = sums + (size_t)y * cp_haar_side(pass.width, pass.steps) + x;
    }
    is_found[round] = y < cp_haar_side(pass.height, 1);
    values[round] = is_found[round] ? __ldcs(from) : 0;
  }
#pragma unroll
  for (int round = 0; round < GATHER_ROUNDS; ++round) {
    if (is_found[round]) {
      pass.coefficients[first + round * THREADS + threadIdx.x] = values[round];
    }
  }
}

#endif

// Where the details of a pass lie.
//
// A row in the top half of the coefficients holds details of several steps, which come from tiles
// far apart. If it is short, each of them writes only parts of memory's sectors, and that takes
// twice as long. So those sectors are fetched ahead. Where they would be most of a row, the details
// go to scratch memory instead, with no gaps, and are then gathered into whole rows.
#ifndef COLLAPARTE_GPU_ARRAYS_HAAR_BANDS_CUH
#define COLLAPARTE_GPU_ARRAYS_HAAR_BANDS_CUH

#include "gpu/arrays/haar/tiles.cuh"
#include "gpu/prefetch.cuh"

enum {
  MAX_DEPTH = 7,
  GATHER_ROUNDS = 8,
  GATHER_GRAIN = 8,         ///< So many rows of any length fill whole sectors
  MAX_GATHERED_WIDTH = 95,  ///< Longer rows lose less to split sectors than gathering costs
  MAX_FETCHED_WIDTH = 1000, ///< And these, next to nothing
  MAX_GATHER_THREADS = MAX_GATHERED_WIDTH * GATHER_GRAIN,
};

/// The details of one step: its top right quarter, and its bottom half.
struct Band {
  float *right, *bottom;
  uint32_t right_pitch, bottom_pitch;
};

struct Bands {
  Band of[MAX_DEPTH];
};

/// From Hopper on, a pass starts while the one before it runs, and waits here for its sums.
static __device__ __forceinline__ void await_last_pass() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

static __device__ __forceinline__ void admit_next_pass() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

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

/// Where a column of the top half lies aside, from some row down to `end`.
struct Column {
  const float* value;
  uint32_t pitch, end;
};

/// `sums` is the top half's corner, as the later passes leave it.
template <int DEPTH>
static __device__ __forceinline__ Column column_at(const CpHaarPass& pass, const Bands& bands,
                                                   const float* sums, uint32_t x, uint32_t y) {
  const auto in = [](const float* all, uint32_t pitch, uint32_t left, size_t top, uint32_t end) {
    return Column{all + top * pitch + left, pitch, end};
  };
#pragma unroll
  for (int level = 0; level < DEPTH && level < pass.steps; ++level) {
    const CpHaarStep step = cp_haar_step(&pass, level, false);
    const Band band = bands.of[level];
    if (y >= step.half_height) {
      return in(band.bottom, band.bottom_pitch, x, y - step.half_height, step.height);
    }
    if (x >= step.half_width) {
      return in(band.right, band.right_pitch, x - step.half_width, y, step.half_height);
    }
  }
  await_last_pass();
  return in(sums, cp_haar_side(pass.width, pass.steps), x, y,
            cp_haar_side(pass.height, pass.steps));
}

/// Fills the top half. A block is as wide as the array, so a thread keeps to one column.
template <int DEPTH>
static __global__ void __launch_bounds__(MAX_GATHER_THREADS)
    gather(const CpHaarPass pass, const Bands bands, const float* sums) {
  // Backwards, because only the first rows wait for the later passes.
  const uint32_t top = (gridDim.x - 1 - blockIdx.x) * GATHER_ROUNDS * blockDim.y + threadIdx.y;
  const uint32_t height = cp_haar_side(pass.height, 1);
  float values[GATHER_ROUNDS];
  Column column = {};
#pragma unroll
  for (uint32_t round = 0, y = top; round < GATHER_ROUNDS && y < height; ++round, y += blockDim.y) {
    if (y >= column.end) {
      column = column_at<DEPTH>(pass, bands, sums, threadIdx.x, y);
    }
    values[round] = __ldcg(column.value); // The first cache could hold sums from before the wait
    column.value += blockDim.y * column.pitch;
  }
  float* to = pass.coefficients + (size_t)top * pass.pitch + threadIdx.x;
#pragma unroll
  for (uint32_t round = 0, y = top; round < GATHER_ROUNDS && y < height; ++round, y += blockDim.y) {
    *to = values[round];
    to += blockDim.y * pass.pitch;
  }
}

#endif

// The Haar kernels. A block takes a tile through all the steps of a pass: the details go straight
// to or from device memory, and the sums between steps stay in shared memory.
#ifndef COLLAPARTE_GPU_HAAR_KERNELS_CUH
#define COLLAPARTE_GPU_HAAR_KERNELS_CUH

#include "gpu/haar/pyramid.h"

enum {
  THREADS = 256,
  BLOCKS_PER_PROCESSOR = 3, ///< With more, the inverse runs out of registers
};

/// The part of the array that a block works on. In each step, a thread takes a cell in each round.
template <int WIDTH, int HEIGHT, int DEPTH> struct Tile {
  static constexpr int width = WIDTH, height = HEIGHT, depth = DEPTH;
  static constexpr int cells = WIDTH * HEIGHT / 4; ///< Of the first step
  static constexpr int rounds = cells / THREADS;

  uint32_t column, row; ///< In tiles
};

/// Where a cell is, among all the cells of its step.
struct Place {
  uint32_t x, y;
  int index;                  ///< Within the tile
  bool exists;                ///< Inside the tile and the array
  bool has_right, has_bottom; ///< Not so at the end of an odd side
};

template <typename T, bool WHOLE>
static __device__ __forceinline__ Place place_of(T tile, const CpHaarStep& step, int level,
                                                 int round) {
  const uint32_t across = T::width >> (level + 1);
  const uint32_t down = T::height >> (level + 1);
  const uint32_t index = round * THREADS + threadIdx.x;
  const uint32_t x = tile.column * across + index % across;
  const uint32_t y = tile.row * down + index / across;
  const bool exists =
      index < across * down && (WHOLE || (x < step.half_width && y < step.half_height));
  return {
      x, y, (int)index, exists, WHOLE || 2 * x + 1 < step.width, WHOLE || 2 * y + 1 < step.height};
}

template <typename T> static __device__ __forceinline__ bool has_round(int level, int round) {
  return round * THREADS < T::cells >> (2 * level);
}

/// The sums of a level. Two buffers take turns, so one barrier a step is enough.
template <typename T> static __device__ __forceinline__ float* shared_sums(int level) {
  __shared__ __align__(8) float sums[T::cells + T::cells / 4];
  return sums + level % 2 * T::cells;
}

/// The top left sample of a cell of `level`, among the sums of the level before.
template <typename T> static __device__ __forceinline__ float* shared_cell(int level, Place at) {
  const int across = T::width >> (level + 1);
  return shared_sums<T>(level - 1) + at.index / across * 4 * across + at.index % across * 2;
}

/// Rows that are PAIRED keep every cell aligned to 8 bytes.
template <bool PAIRED>
static __device__ __forceinline__ CpHaarCell load_samples(const float* top, size_t pitch,
                                                          Place at) {
  const float* bottom = at.has_bottom ? top + pitch : top;
  if (PAIRED) {
    const float2 upper = *(const float2*)top;
    const float2 lower = *(const float2*)bottom;
    return {upper.x, upper.y, lower.x, lower.y};
  }
  return {top[0], top[at.has_right], bottom[0], bottom[at.has_right]};
}

static __device__ __forceinline__ void store_pair(float* to, float left, float right, bool paired,
                                                  bool has_right) {
  if (paired) {
    *(float2*)to = {left, right};
  } else {
    to[0] = left;
    if (has_right) {
      to[1] = right;
    }
  }
}

template <bool PAIRED>
static __device__ __forceinline__ void store_samples(float* top, size_t pitch, Place at,
                                                     CpHaarCell cell) {
  store_pair(top, cell.a, cell.b, PAIRED, at.has_right);
  if (at.has_bottom) {
    store_pair(top + pitch, cell.c, cell.d, PAIRED, at.has_right);
  }
}

static __device__ __forceinline__ float* fine_cell(const CpHaarPass& pass, Place at) {
  return pass.fine + 2 * ((size_t)at.y * pass.width + at.x);
}

static __device__ __forceinline__ float* coarse_sum(const CpHaarPass& pass, Place at) {
  return pass.coarse + (size_t)at.y * pass.coarse_pitch + at.x;
}

/// The address of a cell's coefficient in the top left (0, 0) to bottom right (1, 1) quarter.
static __device__ __forceinline__ float* detail(const CpHaarPass& pass, const CpHaarStep& step,
                                                Place at, int right, int bottom) {
  return pass.coefficients + (size_t)(at.y + bottom * step.half_height) * pass.pitch +
         (at.x + right * step.half_width);
}

static __device__ __forceinline__ void store_details(const CpHaarPass& pass, const CpHaarStep& step,
                                                     Place at, CpHaarCell cell) {
  if (at.has_right) {
    *detail(pass, step, at, 1, 0) = cell.b;
  }
  if (at.has_bottom) {
    *detail(pass, step, at, 0, 1) = cell.c;
  }
  if (at.has_right && at.has_bottom) {
    *detail(pass, step, at, 1, 1) = cell.d;
  }
}

static __device__ __forceinline__ CpHaarCell load_details(const CpHaarPass& pass,
                                                          const CpHaarStep& step, Place at) {
  const bool has_right = at.exists && at.has_right;
  return {0, has_right ? *detail(pass, step, at, 1, 0) : 0,
          at.exists && at.has_bottom ? *detail(pass, step, at, 0, 1) : 0,
          has_right && at.has_bottom ? *detail(pass, step, at, 1, 1) : 0};
}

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

template <typename T, bool WHOLE, bool PAIRED>
static __device__ __forceinline__ void split_tile(const CpHaarPass& pass, T tile) {
  await_last_pass();
#pragma unroll
  for (int level = 0; level < T::depth; ++level) {
    const CpHaarStep step = cp_haar_step(&pass, level, false);
    const bool is_last = level + 1 == pass.steps;
    CpHaarCell cells[T::rounds] = {}; // All loads are under way before the first store
#pragma unroll
    for (int round = 0; has_round<T>(level, round); ++round) {
      const Place at = place_of<T, WHOLE>(tile, step, level, round);
      if (at.exists) {
        cells[round] = level == 0
                           ? load_samples<PAIRED>(fine_cell(pass, at), pass.width, at)
                           : load_samples<WHOLE>(shared_cell<T>(level, at), T::width >> level, at);
      }
    }
#pragma unroll
    for (int round = 0; has_round<T>(level, round); ++round) {
      const Place at = place_of<T, WHOLE>(tile, step, level, round);
      const CpHaarCell cell = cp_haar_mix(cells[round], step.scale);
      if (at.exists) {
        store_details(pass, step, at, cell);
        if (is_last) {
          *coarse_sum(pass, at) = cell.a;
        } else {
          shared_sums<T>(level)[at.index] = cell.a;
        }
      }
    }
    if (is_last) {
      return;
    }
    __syncthreads();
  }
}

template <typename T, bool WHOLE, bool PAIRED>
static __device__ __forceinline__ void merge_tile(const CpHaarPass& pass, T tile) {
  // The details of all levels are asked for at once, so that memory's latency is paid once.
  CpHaarCell cells[T::depth][T::rounds];
#pragma unroll
  for (int level = T::depth - 1; level >= 0; --level) {
    const CpHaarStep step = cp_haar_step(&pass, level, true);
#pragma unroll
    for (int round = 0; has_round<T>(level, round); ++round) {
      if (level == 0 || level < pass.steps) {
        cells[level][round] =
            load_details(pass, step, place_of<T, WHOLE>(tile, step, level, round));
      }
    }
  }
  await_last_pass();
#pragma unroll
  for (int level = T::depth - 1; level >= 0; --level) {
    if (level >= pass.steps) {
      continue;
    }
    const CpHaarStep step = cp_haar_step(&pass, level, true);
#pragma unroll
    for (int round = 0; has_round<T>(level, round); ++round) {
      const Place at = place_of<T, WHOLE>(tile, step, level, round);
      if (at.exists) {
        cells[level][round].a =
            level + 1 == pass.steps ? *coarse_sum(pass, at) : shared_sums<T>(level)[at.index];
      }
    }
#pragma unroll
    for (int round = 0; has_round<T>(level, round); ++round) {
      const Place at = place_of<T, WHOLE>(tile, step, level, round);
      const CpHaarCell cell = cp_haar_mix(cells[level][round], step.scale);
      if (at.exists && level == 0) {
        store_samples<PAIRED>(fine_cell(pass, at), pass.width, at, cell);
      } else if (at.exists) {
        store_samples<true>(shared_cell<T>(level, at), T::width >> level, at, cell);
      }
    }
    if (level > 0) {
      __syncthreads();
    }
  }
}

template <typename T, bool INVERSE, bool WHOLE, bool PAIRED>
static __device__ __forceinline__ void transform_tile(const CpHaarPass& pass, T tile) {
  if constexpr (INVERSE) {
    merge_tile<T, WHOLE, PAIRED>(pass, tile);
  } else {
    split_tile<T, WHOLE, PAIRED>(pass, tile);
  }
}

template <typename T, bool INVERSE>
static __global__ void __launch_bounds__(THREADS, BLOCKS_PER_PROCESSOR)
    transform(const CpHaarPass pass, uint32_t columns) {
  admit_next_pass();
  const T tile = {blockIdx.x % columns, blockIdx.x / columns};
  if (tile.column >= pass.width / T::width || tile.row >= pass.height / T::height) {
    transform_tile<T, INVERSE, false, false>(pass, tile);
  } else if (pass.width % 2 || (uintptr_t)pass.fine % sizeof(float2)) {
    transform_tile<T, INVERSE, true, false>(pass, tile);
  } else {
    transform_tile<T, INVERSE, true, true>(pass, tile);
  }
}

#endif

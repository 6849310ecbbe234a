// The Haar kernels. A block takes a tile through all the steps of a pass: the details go straight
// to or from device memory, and the sums between steps stay in shared memory.
#ifndef COLLAPARTE_GPU_ARRAYS_HAAR_KERNELS_CUH
#define COLLAPARTE_GPU_ARRAYS_HAAR_KERNELS_CUH

#include "gpu/arrays/haar/pyramid.h"

enum {
  THREADS = 256,
  BLOCKS = 3, // That share a multiprocessor; with more, they would run out of registers
};

#define TILE_FORMULA static constexpr __host__ __device__ __forceinline__

/// The part of an array that a block takes through DEPTH steps.
template <uint32_t WIDTH, uint32_t HEIGHT, int DEPTH> struct Tile {
  static constexpr uint32_t width = WIDTH, height = HEIGHT;
  static constexpr int depth = DEPTH;

  // Its cells at each level of a pass.
  TILE_FORMULA uint32_t across(int level) {
    return WIDTH >> (level + 1);
  }
  TILE_FORMULA uint32_t down(int level) {
    return HEIGHT >> (level + 1);
  }
  TILE_FORMULA uint32_t cells(int level) {
    return across(level) * down(level);
  }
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

/// Each thread takes a cell a round. Loops take this bound at every level, or nvcc leaves their
/// cells out of registers.
template <typename T> constexpr int ROUNDS = T::cells(0) / THREADS;

/// Where a cell is, among all the cells of its step.
struct Place {
  uint32_t x, y;
  uint32_t own_x, own_y;      ///< Within the tile
  bool exists;                ///< Inside the tile and the array
  bool has_right, has_bottom; ///< Not so at the end of an odd side
};

/// `corner` is the tile's column and row. A WHOLE tile lies inside the array.
template <typename T, bool WHOLE>
static __device__ __forceinline__ Place place_of(uint2 corner, const CpHaarStep& step, int level,
                                                 int round) {
  const uint32_t index = round * THREADS + threadIdx.x % THREADS;
  const uint32_t own_y = index / T::across(level);
  const uint32_t own_x = index - own_y * T::across(level);
  const uint32_t x = corner.x * T::across(level) + own_x;
  const uint32_t y = corner.y * T::down(level) + own_y;
  const bool is_in_tile = round * THREADS < T::cells(level) && own_y < T::down(level);
  return {x,
          y,
          own_x,
          own_y,
          is_in_tile && (WHOLE || (x < step.half_width && y < step.half_height)),
          WHOLE || 2 * x + 1 < step.width,
          WHOLE || 2 * y + 1 < step.height};
}

/// One of the sums of a level. Two buffers take turns, so one barrier a step is enough.
template <typename T>
static __device__ __forceinline__ float* shared_sum(int level, uint32_t x, uint32_t y) {
  __shared__ __align__(8) float sums[T::cells(0) + T::cells(1)];
  return sums + level % 2 * T::cells(0) + y * T::across(level) + x;
}

/// The top left sample of a cell of `level`, among the sums of the level before.
template <typename T> static __device__ __forceinline__ float* shared_cell(int level, Place at) {
  return shared_sum<T>(level - 1, 2 * at.own_x, 2 * at.own_y);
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

/// A cell's place among the coefficients, in the top left quarter of its step.
static __device__ __forceinline__ float* coefficient(const CpHaarPass& pass, Place at) {
  return pass.coefficients + (size_t)at.y * pass.pitch + at.x;
}

static __device__ __forceinline__ void store_details(const CpHaarPass& pass, const CpHaarStep& step,
                                                     Place at, CpHaarCell cell) {
  float* const above = coefficient(pass, at);
  float* const below = above + (size_t)step.half_height * pass.pitch;
  if (at.has_right) {
    above[step.half_width] = cell.b;
  }
  if (at.has_bottom) {
    below[0] = cell.c;
  }
  if (at.has_right && at.has_bottom) {
    below[step.half_width] = cell.d;
  }
}

static __device__ __forceinline__ CpHaarCell load_details(const CpHaarPass& pass,
                                                          const CpHaarStep& step, Place at) {
  const float* const above = coefficient(pass, at);
  const float* const below = above + (size_t)step.half_height * pass.pitch;
  const bool has_right = at.exists && at.has_right;
  return {0, has_right ? above[step.half_width] : 0, at.exists && at.has_bottom ? below[0] : 0,
          has_right && at.has_bottom ? below[step.half_width] : 0};
}

template <typename T, bool WHOLE, bool PAIRED>
static __device__ __forceinline__ void split_tile(const CpHaarPass& pass, uint2 corner) {
  await_last_pass();
#pragma unroll
  for (int level = 0; level < T::depth; ++level) {
    const CpHaarStep step = cp_haar_step(&pass, level, false);
    const bool is_last = level + 1 == pass.steps;
    CpHaarCell cells[ROUNDS<T>] = {}; // All loads are under way before the first store
#pragma unroll
    for (int round = 0; round < ROUNDS<T>; ++round) {
      const Place at = place_of<T, WHOLE>(corner, step, level, round);
      if (at.exists) {
        cells[round] =
            level == 0 ? load_samples<PAIRED>(fine_cell(pass, at), pass.width, at)
                       : load_samples<WHOLE>(shared_cell<T>(level, at), T::across(level - 1), at);
      }
    }
#pragma unroll
    for (int round = 0; round < ROUNDS<T>; ++round) {
      const Place at = place_of<T, WHOLE>(corner, step, level, round);
      const CpHaarCell cell = cp_haar_mix(cells[round], step.scale);
      if (at.exists) {
        store_details(pass, step, at, cell);
        if (is_last) {
          *coarse_sum(pass, at) = cell.a;
        } else {
          *shared_sum<T>(level, at.own_x, at.own_y) = cell.a;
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
static __device__ __forceinline__ void merge_tile(const CpHaarPass& pass, uint2 corner) {
  // The details of all levels are asked for at once, so that memory's latency is paid once.
  CpHaarCell cells[T::depth][ROUNDS<T>];
#pragma unroll
  for (int level = T::depth - 1; level >= 0; --level) {
    const CpHaarStep step = cp_haar_step(&pass, level, true);
#pragma unroll
    for (int round = 0; round < ROUNDS<T>; ++round) {
      if (level == 0 || level < pass.steps) {
        cells[level][round] =
            load_details(pass, step, place_of<T, WHOLE>(corner, step, level, round));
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
    for (int round = 0; round < ROUNDS<T>; ++round) {
      const Place at = place_of<T, WHOLE>(corner, step, level, round);
      if (at.exists) {
        cells[level][round].a = level + 1 == pass.steps ? *coarse_sum(pass, at)
                                                        : *shared_sum<T>(level, at.own_x, at.own_y);
      }
    }
#pragma unroll
    for (int round = 0; round < ROUNDS<T>; ++round) {
      const Place at = place_of<T, WHOLE>(corner, step, level, round);
      const CpHaarCell cell = cp_haar_mix(cells[level][round], step.scale);
      if (at.exists && level == 0) {
        store_samples<PAIRED>(fine_cell(pass, at), pass.width, at, cell);
      } else if (at.exists) {
        store_samples<true>(shared_cell<T>(level, at), T::across(level - 1), at, cell);
      }
    }
    if (level > 0) {
      __syncthreads();
    }
  }
}

template <typename T, bool INVERSE, bool WHOLE, bool PAIRED>
static __device__ __forceinline__ void transform_tile(const CpHaarPass& pass, uint2 corner) {
  if constexpr (INVERSE) {
    merge_tile<T, WHOLE, PAIRED>(pass, corner);
  } else {
    split_tile<T, WHOLE, PAIRED>(pass, corner);
  }
}

template <typename T, bool INVERSE>
static __global__ void __launch_bounds__(THREADS, BLOCKS)
    transform(const CpHaarPass pass, uint32_t columns) {
  admit_next_pass();
  const uint2 corner = {blockIdx.x % columns, blockIdx.x / columns};
  if (corner.x >= pass.width / T::width || corner.y >= pass.height / T::height) {
    transform_tile<T, INVERSE, false, false>(pass, corner);
  } else if (pass.width % 2 || (uintptr_t)pass.fine % sizeof(float2)) {
    transform_tile<T, INVERSE, true, false>(pass, corner);
  } else {
    transform_tile<T, INVERSE, true, true>(pass, corner);
  }
}

#endif

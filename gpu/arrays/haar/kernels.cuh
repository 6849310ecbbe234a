// The Haar kernels. A block takes a tile through all the steps of a pass: the details go straight
// to or from device memory, and the sums between steps stay in shared memory.
#ifndef COLLAPARTE_GPU_ARRAYS_HAAR_KERNELS_CUH
#define COLLAPARTE_GPU_ARRAYS_HAAR_KERNELS_CUH

#include "gpu/arrays/haar/bands.cuh"

/// Loops over rounds take this bound at every level, or nvcc leaves their cells out of registers.
template <typename T> constexpr int ROUNDS = T::rounds(0);

/// Where a cell is, among all the cells of its step.
struct Place {
  uint32_t x, y;
  uint32_t own_x, own_y;      ///< Within the tile
  bool exists;                ///< Inside the tile and the array
  bool has_right, has_bottom; ///< Not so at the end of an odd side
};

/// `corner` is the tile's column and row. A WHOLE tile lies inside the array.
template <typename T, bool WHOLE>
static __device__ __forceinline__ Place place_of(const T& tile, uint2 corner,
                                                 const CpHaarStep& step, int level, int round) {
  const uint32_t index = round * THREADS + threadIdx.x % THREADS;
  const uint32_t own_y = tile.row(level, index);
  const uint32_t own_x = index - own_y * tile.across(level);
  const uint32_t x = corner.x * tile.across(level) + own_x;
  const uint32_t y = corner.y * tile.down(level) + own_y;
  const bool is_in_tile = round < T::rounds(level) && own_y < tile.down(level);
  return {x,
          y,
          own_x,
          own_y,
          is_in_tile && (WHOLE || (x < step.half_width && y < step.half_height)),
          WHOLE || 2 * x + 1 < step.width,
          !T::is_line && (WHOLE || 2 * y + 1 < step.height)};
}

/// One of the sums of a level. Two buffers take turns, so one barrier a step is enough.
template <typename T>
static __device__ __forceinline__ float* shared_sum(const T& tile, int level, uint32_t x,
                                                    uint32_t y) {
  __shared__ __align__(8) float sums[T::most_sums(0) + T::most_sums(1)];
  return sums + level % 2 * T::most_sums(0) + y * tile.pitch(level) + x;
}

/// The top left sample of a cell of `level`, among the sums of the level before.
template <typename T>
static __device__ __forceinline__ float* shared_cell(const T& tile, int level, Place at) {
  return shared_sum(tile, level - 1, 2 * at.own_x, 2 * at.own_y);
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

static __device__ __forceinline__ void store_details(const Band& band, const CpHaarStep& step,
                                                     Place at, CpHaarCell cell) {
  float* const below = band.bottom + (size_t)at.y * band.bottom_pitch + at.x;
  if (at.has_right) {
    band.right[(size_t)at.y * band.right_pitch + at.x] = cell.b;
  }
  if (at.has_bottom) {
    below[0] = cell.c;
  }
  if (at.has_right && at.has_bottom) {
    below[step.half_width] = cell.d;
  }
}

static __device__ __forceinline__ CpHaarCell load_details(const Band& band, const CpHaarStep& step,
                                                          Place at) {
  const float* const below = band.bottom + (size_t)at.y * band.bottom_pitch + at.x;
  const bool has_right = at.exists && at.has_right;
  return {0, has_right ? band.right[(size_t)at.y * band.right_pitch + at.x] : 0,
          at.exists && at.has_bottom ? below[0] : 0,
          has_right && at.has_bottom ? below[step.half_width] : 0};
}

template <typename T, bool WHOLE, bool PAIRED>
static __device__ __forceinline__ void split_tile(const CpHaarPass& pass, const Bands& bands,
                                                  const T& tile, uint2 corner) {
  if (!T::is_fixed && pass.steps > 1 && pass.pitch > MAX_GATHERED_WIDTH &&
      pass.pitch <= MAX_FETCHED_WIDTH) {
    fetch_ends(pass, tile, corner.y);
  }
  await_last_pass();
#pragma unroll
  for (int level = 0; level < T::depth; ++level) {
    const CpHaarStep step = cp_haar_step(&pass, level, false);
    const bool is_last = level + 1 == pass.steps;
    CpHaarCell cells[ROUNDS<T>] = {}; // All loads are under way before the first store
#pragma unroll
    for (int round = 0; round < ROUNDS<T>; ++round) {
      const Place at = place_of<T, WHOLE>(tile, corner, step, level, round);
      if (at.exists) {
        cells[round] = level == 0 ? load_samples<PAIRED>(fine_cell(pass, at), pass.width, at)
                                  : load_samples<WHOLE>(shared_cell(tile, level, at),
                                                        tile.pitch(level - 1), at);
      }
    }
#pragma unroll
    for (int round = 0; round < ROUNDS<T>; ++round) {
      const Place at = place_of<T, WHOLE>(tile, corner, step, level, round);
      const CpHaarCell cell = cp_haar_mix(cells[round], step.scale);
      if (at.exists) {
        store_details(bands.of[level], step, at, cell);
        if (is_last) {
          *coarse_sum(pass, at) = cell.a;
        } else {
          *shared_sum(tile, level, at.own_x, at.own_y) = cell.a;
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
static __device__ __forceinline__ void merge_tile(const CpHaarPass& pass, const Bands& bands,
                                                  const T& tile, uint2 corner) {
  // The details of all levels are asked for at once, so that memory's latency is paid once.
  CpHaarCell cells[T::depth][ROUNDS<T>];
#pragma unroll
  for (int level = T::depth - 1; level >= 0; --level) {
    const CpHaarStep step = cp_haar_step(&pass, level, true);
#pragma unroll
    for (int round = 0; round < ROUNDS<T>; ++round) {
      if (level == 0 || level < pass.steps) {
        cells[level][round] = load_details(bands.of[level], step,
                                           place_of<T, WHOLE>(tile, corner, step, level, round));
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
      const Place at = place_of<T, WHOLE>(tile, corner, step, level, round);
      if (at.exists) {
        cells[level][round].a = level + 1 == pass.steps
                                    ? *coarse_sum(pass, at)
                                    : *shared_sum(tile, level, at.own_x, at.own_y);
      }
    }
#pragma unroll
    for (int round = 0; round < ROUNDS<T>; ++round) {
      const Place at = place_of<T, WHOLE>(tile, corner, step, level, round);
      const CpHaarCell cell = cp_haar_mix(cells[level][round], step.scale);
      if (at.exists && level == 0) {
        store_samples<PAIRED>(fine_cell(pass, at), pass.width, at, cell);
      } else if (at.exists) {
        store_samples<true>(shared_cell(tile, level, at), tile.pitch(level - 1), at, cell);
      }
    }
    if (level > 0) {
      __syncthreads();
    }
  }
}

template <typename T, bool INVERSE, bool WHOLE, bool PAIRED>
static __device__ __forceinline__ void transform_tile(const CpHaarPass& pass, const Bands& bands,
                                                      const T& tile, uint2 corner) {
  if constexpr (INVERSE) {
    merge_tile<T, WHOLE, PAIRED>(pass, bands, tile, corner);
  } else {
    split_tile<T, WHOLE, PAIRED>(pass, bands, tile, corner);
  }
}

template <typename T, bool INVERSE>
static __global__ void __launch_bounds__(THREADS, T::blocks)
    transform(const CpHaarPass pass, const Bands bands, const T tile, uint32_t columns) {
  admit_next_pass();
  const uint2 corner = {blockIdx.x % columns, blockIdx.x / columns};
  if (T::is_fixed &&
      (corner.x >= pass.width / tile.width || corner.y >= pass.height / tile.height)) {
    transform_tile<T, INVERSE, false, false>(pass, bands, tile, corner);
  } else if ((pass.width % 2 && !T::is_line) || (uintptr_t)pass.fine % sizeof(float2)) {
    transform_tile<T, INVERSE, T::is_fixed, false>(pass, bands, tile, corner);
  } else {
    transform_tile<T, INVERSE, T::is_fixed, true>(pass, bands, tile, corner);
  }
}

#endif

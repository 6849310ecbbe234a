// A spectrogram in one kernel, whose intermediates never reach device memory.
//
// A block makes a tile of neighbouring frames, a team of threads to a frame. A segment's even and
// odd samples are the real and imaginary parts of an FFT of half the size. Each frame has a row of
// shared memory, which is first that FFT's scratch and then holds the powers. At the end the block
// turns the tile, so that each bin's frames are written in one run.
#include "gpu/spectrogram/kernels.cuh"
#include "gpu/spectrogram/team_fft.cuh"

#include <stdlib.h>

enum {
  MIN_FFT = 32,
  MAX_FFT = 16384, // Its row fits the shared memory of every GPU
  MAX_THREADS = 512,
  USUAL_THREADS = 256,
  SMALL_THREADS = 64,
  MAX_TILE_FRAMES = 64,
  LINE = 32, // Floats in a cache line
};

/// Reads a member's pairs of a segment's samples, and zeros past its end.
template <int SIZE, int POINTS>
static __device__ __forceinline__ void load(const float* values, int length, int member,
                                            float2* pairs) {
  constexpr int TEAM = SIZE / POINTS;
  const float* const own = values + 2 * member;
  if (length == 2 * SIZE && (uintptr_t)values % sizeof(float2) == 0) {
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
      pairs[i] = __ldg((const float2*)own + i * TEAM);
    }
  } else {
    const int n_left = length - 2 * member;
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
      const int n = 2 * i * TEAM;
      pairs[i] = {n < n_left ? __ldg(own + n) : 0, n + 1 < n_left ? __ldg(own + n + 1) : 0};
    }
  }
}

/// Leaves rubbish past the segment's end, where the window is 0.
template <int SIZE, int POINTS>
static __device__ __forceinline__ void detrend(const CpFraming& framing, float first, int member,
                                               float* scratch, float2* pairs) {
  constexpr int TEAM = SIZE / POINTS;
  const int n_left = framing.segment - 2 * member;
  const float start = cp_from_middle(2 * member, framing.segment);
  float2 sums = {0, 0};
#pragma unroll
  for (int i = 0; i < POINTS; ++i) {
    const int n = 2 * i * TEAM;
    pairs[i] = {n < n_left ? pairs[i].x - first : 0, n + 1 < n_left ? pairs[i].y - first : 0};
    sums = {sums.x + pairs[i].x, sums.y + pairs[i].y};
  }
  float moment = 0;
  if (framing.detrend == CP_DETREND_LINEAR) {
    moment = start * sums.x + (start + 1) * sums.y;
#pragma unroll
    for (int i = 1; i < POINTS; ++i) {
      moment += 2 * i * TEAM * (pairs[i].x + pairs[i].y);
    }
    moment = cp_team_sum(moment, TEAM, scratch);
  }
  const CpTrend trend =
      cp_trend_fit(cp_team_sum(sums.x + sums.y, TEAM, scratch), moment, framing.segment);
  const CpTrend own = {cp_trend_at(trend, start), trend.slope};
#pragma unroll
  for (int i = 0; i < POINTS; ++i) {
    pairs[i].x -= cp_trend_at(own, 2 * i * TEAM);
    pairs[i].y -= cp_trend_at(own, 2 * i * TEAM + 1);
  }
}

/// For each point k of a member's lower half, fetches point SIZE - k (modulo SIZE).
template <int SIZE, int POINTS>
static __device__ __forceinline__ void fetch_mirrors(const float2* points, int member,
                                                     float* scratch, float2* mirrors) {
  constexpr int TEAM = SIZE / POINTS;
  const int partner = (TEAM - member) % TEAM;
#pragma unroll
  for (int i = 0; i < POINTS / 2; ++i) {
    const float2 sent = member ? points[POINTS - 1 - i] : points[(POINTS - i) % POINTS];
    if constexpr (TEAM <= CP_WARP) {
      mirrors[i] = {__shfl_sync(~0U, sent.x, partner, TEAM),
                    __shfl_sync(~0U, sent.y, partner, TEAM)};
    } else {
      scratch[2 * i * TEAM + partner] = sent.x;
      scratch[(2 * i + 1) * TEAM + partner] = sent.y;
    }
  }
  if constexpr (TEAM > CP_WARP) {
    __syncthreads();
#pragma unroll
    for (int i = 0; i < POINTS / 2; ++i) {
      mirrors[i] = {scratch[2 * i * TEAM + member], scratch[(2 * i + 1) * TEAM + member]};
    }
    __syncthreads();
  }
}

static __device__ __forceinline__ float power_of(float real, float imaginary) {
  return real * real + imaginary * imaginary;
}

/// Parts the spectra of the even and the odd samples, and joins them into bins k and SIZE - k.
template <int SIZE, int POINTS>
static __device__ __forceinline__ void store_powers(const float2* points, int member,
                                                    const float2* twiddles, float inner_gain,
                                                    float* row) {
  constexpr int TEAM = SIZE / POINTS;
  float2 mirrors[POINTS / 2];
  fetch_mirrors<SIZE, POINTS>(points, member, row, mirrors);
#pragma unroll
  for (int i = 0; i < POINTS / 2; ++i) {
    const int k = member + i * TEAM;
    const float2 even = {points[i].x + mirrors[i].x, points[i].y - mirrors[i].y};
    const float2 odd = cp_rotate({points[i].y + mirrors[i].y, mirrors[i].x - points[i].x},
                                 __ldg(twiddles + member + i * TEAM));
    const float gain = 0.25F * (i ? inner_gain : cp_bin_gain(k, 2 * SIZE, inner_gain));
    row[k] = gain * power_of(even.x + odd.x, even.y + odd.y);
    row[SIZE - k] = gain * power_of(even.x - odd.x, even.y - odd.y);
  }
  if (member == 0) {
    row[SIZE / 2] = inner_gain * power_of(points[POINTS / 2].x, points[POINTS / 2].y);
  }
}

template <int SIZE, int POINTS>
static __device__ __forceinline__ void do_frame(const CpFraming& framing, const float* samples,
                                                const float2* twiddles, float* row) {
  constexpr int TEAM = SIZE / POINTS;
  const int member = threadIdx.x % TEAM;
  float2 points[POINTS];
  load<SIZE, POINTS>(samples, framing.segment, member, points);
  if (framing.detrend != CP_DETREND_NONE) {
    detrend<SIZE, POINTS>(framing, __ldg(samples), member, row, points);
  }
#pragma unroll
  for (int i = 0; i < POINTS; ++i) {
    const float2 weights = __ldg((const float2*)framing.window + member + i * TEAM);
    points[i] = {points[i].x * weights.x, points[i].y * weights.y};
  }
  cp_team_fft<SIZE, POINTS>(points, member, row, twiddles);
  store_powers<SIZE, POINTS>(points, member, twiddles + 2 * SIZE, framing.inner_gain, row);
}

/// Copies every `step`th of a frame's powers, from `bin` on, to its column of the result.
static __device__ __forceinline__ void write_column(const float* row, int bin, int step,
                                                    const CpFraming& framing, float* column,
                                                    size_t n_frames) {
  column += bin * n_frames;
#pragma unroll 8
  for (; bin < framing.n_bins; bin += step, column += step * n_frames) {
    *column = framing.decibels ? cp_decibels(row[bin]) : row[bin];
  }
}

/// Brings samples into the cache.
static __device__ __forceinline__ void prefetch(const float* samples, int count) {
  for (int n = threadIdx.x * LINE; n < count; n += blockDim.x * LINE) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(samples + n));
  }
}

template <int SIZE, int POINTS>
static __global__ void __launch_bounds__(MAX_THREADS, POINTS > 8 ? 1 : 2)
    make_tile(CpFraming framing, CpFrames frames, const float2* twiddles, CpTiling tiling) {
  constexpr int TEAM = SIZE / POINTS;
  extern __shared__ float rows[];
  const size_t first = (size_t)blockIdx.x * tiling.n_frames;
#pragma unroll 1
  for (int row = threadIdx.x / TEAM; row < tiling.n_frames; row += blockDim.x / TEAM) {
    // Teams past the end repeat the last frame, since the others wait for them.
    const size_t frame = min(first + row, frames.n_frames - 1);
    do_frame<SIZE, POINTS>(framing, frames.samples + frame * framing.hop, twiddles,
                           rows + row * tiling.pitch);
  }
  const size_t next = first + tiling.prefetch_frames;
  if (tiling.prefetch_frames && next + tiling.n_frames <= frames.n_frames) {
    prefetch(frames.samples + next * framing.hop, tiling.n_frames * framing.hop);
  }
  __syncthreads();
  const int shift = __ffs(tiling.n_frames) - 1;
  const int row = threadIdx.x & (tiling.n_frames - 1);
  if (first + row < frames.n_frames) {
    write_column(rows + row * tiling.pitch, threadIdx.x >> shift, blockDim.x >> shift, framing,
                 frames.levels + first + row, frames.n_frames);
  }
}

bool cp_fused_fft_serves(int fft_size) {
  return fft_size >= MIN_FFT && fft_size <= MAX_FFT && (fft_size & (fft_size - 1)) == 0;
}

template <int SIZE = MIN_FFT / 2> static void choose_kernel(CpFusedFft* fft, int size) {
  // More points in a thread make fewer passes, but a longer wait for a small job.
  constexpr int POINTS = SIZE <= 16 ? 4 : SIZE <= 128 ? 8 : SIZE <= 256 ? 16 : 32;
  if (size == SIZE) {
    fft->kernel = make_tile<SIZE, POINTS>;
    fft->points = POINTS;
  } else if constexpr (2 * SIZE < MAX_FFT) {
    choose_kernel<2 * SIZE>(fft, size);
  }
}

/// The FFT's own twiddles, and then those that join its even and odd halves.
static cudaError_t make_twiddles(CpFusedFft* fft, int size) {
  const size_t count = 2 * size + size / 2;
  CP_CUDA_TRY(cudaMalloc(&fft->twiddles, count * sizeof(float2)));
  float2* const table = (float2*)calloc(count, sizeof(float2));
  if (!table) {
    return cudaErrorMemoryAllocation;
  }
  cp_team_fft_twiddles(size, fft->points, table);
  for (int k = 0; k < size / 2; ++k) {
    table[2 * size + k] = cp_twiddle(k, 2 * size);
  }
  const cudaError_t result =
      cudaMemcpy(fft->twiddles, table, count * sizeof(float2), cudaMemcpyHostToDevice);
  free(table);
  return result;
}

cudaError_t cp_fused_fft_open(CpFusedFft* fft, int fft_size, int index) {
  choose_kernel(fft, fft_size / 2);
  CP_CUDA_TRY(cudaDeviceGetAttribute(&fft->n_processors, cudaDevAttrMultiProcessorCount, index));
  CP_CUDA_TRY(
      cudaDeviceGetAttribute(&fft->shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, index));
  CP_CUDA_TRY(cudaFuncSetAttribute(fft->kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   fft->shared_bytes));
  return make_twiddles(fft, fft_size / 2);
}

void cp_fused_fft_close(const CpFusedFft* fft) {
  cudaFree(fft->twiddles);
}

/// Wide tiles write long runs, whose ends share few sectors with their neighbours'. That is worth
/// all of a processor's shared memory up to a cache line of frames, and past it only half.
static int choose_tile_frames(const CpFusedFft* fft, int team, int max_rows, size_t n_frames) {
  int tile = MAX_TILE_FRAMES;
  while (tile > (tile > LINE ? max_rows / 2 : max_rows)) {
    tile /= 2;
  }
  // A small job is spread over the processors.
  while (tile > 1 && tile * team > SMALL_THREADS &&
         n_frames <= (size_t)tile * fft->n_processors / 2) {
    tile /= 2;
  }
  return tile;
}

cudaError_t cp_fused_fft_launch(const CpFusedFft* fft, const CpFraming* framing, CpFrames frames,
                                cudaStream_t stream) {
  const int size = framing->fft_size / 2;
  const int team = size / fft->points;
  const int row_length = (cp_fft_place(size, fft->points) + CP_WARP - 1) / CP_WARP * CP_WARP;
  const int max_rows = fft->shared_bytes / ((row_length + CP_WARP) * sizeof(float));
  const int tile = choose_tile_frames(fft, team, max_rows, frames.n_frames);
  const bool is_alone = 2 * tile > max_rows;
  const CpTiling tiling = {tile, row_length + max(CP_WARP / tile, 1),
                           is_alone ? tile * fft->n_processors : 0};
  const int n_threads = min(tile * team, is_alone ? MAX_THREADS : USUAL_THREADS);
  const size_t n_tiles = (frames.n_frames + tile - 1) / tile;
  fft->kernel<<<n_tiles, n_threads, tile * tiling.pitch * sizeof(float), stream>>>(
      *framing, frames, fft->twiddles, tiling);
  return cudaGetLastError();
}

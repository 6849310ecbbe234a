// A spectrogram by the in-kernel FFT: which kernel serves a size, and how it shares out the frames.
//
// Wherever shared memory holds enough frames, one kernel writes the rows of levels, and no
// intermediate reaches device memory. Longer frames go one to a block, and a second kernel turns
// their spectra into rows.
#include "gpu/spectrogram/tile.cuh"
#include "gpu/spectrogram/turn.cuh"
#include "gpu/staging.cuh"

#include <numeric>

enum {
  MAX_THREADS = 1024,
  WIDE_THREADS = 576,     // For the largest radices, which need more registers
  MIN_THREADS = 256,      // Of a block, unless the job is small
  SMALL_THREADS = 64,     // And then
  MIN_ROW_FRAMES = 6,     // A narrower tile writes rows more slowly than the second kernel does
  BATCH_LEVELS = 1 << 25, // What that kernel turns at once
  STATIC_BYTES = 1024,    // Of shared memory: the kernel's own, and as much again for CUDA
};

/// Spectra in the order of the last pass: a run of every DFT's first level, then of its second.
struct UnorderedSpectra {
  int length, run, fft_size;
  CpFftPass pass;
  const float* levels;

  __device__ float level(int frame, int entry) const {
    return __ldg(levels + frame * length + entry);
  }
  __device__ int bin(int entry) const {
    return entry % run < pass.n_dfts ? cp_fft_bin(pass, fft_size, entry % run, entry / run) : -1;
  }
};

template <int THREADS, int FIRST, int MIDDLE, int LAST, int SLICES = 1>
static constexpr CpTileKernel kernel_of() {
  return {cp_make_tile<THREADS, FIRST, MIDDLE, LAST, SLICES>,
          FIRST * MIDDLE * LAST,
          THREADS,
          SLICES,
          {FIRST, MIDDLE > 1 ? MIDDLE : LAST, MIDDLE > 1 ? LAST : 0}};
}

/// Powers of two have kernels of their own, with larger radices and no strides to work out. So has
/// a tenth of a second at 48 kHz.
static const CpTileKernel OWN_KERNELS[] = {
    kernel_of<MAX_THREADS, 16, 1, 16>(),      kernel_of<MAX_THREADS, 32, 1, 16>(),
    kernel_of<WIDE_THREADS, 32, 1, 32>(),     kernel_of<WIDE_THREADS, 64, 1, 32>(),
    kernel_of<MAX_THREADS, 16, 16, 16>(),     kernel_of<WIDE_THREADS, 32, 8, 32>(),
    kernel_of<WIDE_THREADS, 32, 16, 32>(),    kernel_of<WIDE_THREADS, 32, 32, 32>(),
    kernel_of<WIDE_THREADS, 64, 32, 32, 2>(), kernel_of<MAX_THREADS, 20, 15, 16>(),
};

static CpTileKernel choose_kernel(int size) {
  for (const CpTileKernel& own : OWN_KERNELS) {
    if (own.size == size) {
      return own;
    }
  }
  CpTileKernel general = kernel_of<MAX_THREADS, 0, 0, 0>();
  return cp_fft_factorise(size, general.radices) ? general : CpTileKernel{};
}

/// Spreads the points that half a warp reads at once over all banks.
static int pitch_of(const CpFusedFft* fft, int tile) {
  const int half = CP_WARP / 2;
  const int radix = fft->kernel.radices[0];
  const int n_points = cp_fft_parts(radix, fft->kernel.n_slices) *
                       cp_fft_part_pitch(fft->job.framing.fft_size / radix);
  return tile >= half ? n_points | 1 : (n_points + half - 1) / half * half + half / tile;
}

static int bytes_of(const CpFusedFft* fft, int tile) {
  return tile * pitch_of(fft, tile) * sizeof(float2);
}

static int blocks_that_fit(const CpFusedFft* fft, int tile) {
  return (fft->shared_bytes + STATIC_BYTES) / (bytes_of(fft, tile) + 2 * STATIC_BYTES);
}

cudaError_t cp_fused_fft_choose(CpFusedFft* fft, const CpFraming* framing, int index) {
  CP_CUDA_TRY(cudaDeviceGetAttribute(&fft->n_processors, cudaDevAttrMultiProcessorCount, index));
  CP_CUDA_TRY(cudaDeviceGetAttribute(&fft->has_ecc, cudaDevAttrEccEnabled, index));
  CP_CUDA_TRY(
      cudaDeviceGetAttribute(&fft->shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, index));
  fft->job.framing = *framing;
  fft->job.framing.window = nullptr;
  fft->kernel = choose_kernel(framing->fft_size);
  if (fft->kernel.function && !blocks_that_fit(fft, 1)) {
    fft->kernel = {};
  }
  return cudaSuccess;
}

static size_t batch_bytes(const CpFusedFft* fft) {
  return blocks_that_fit(fft, MIN_ROW_FRAMES) ? 0 : BATCH_LEVELS * sizeof(float);
}

size_t cp_fused_fft_bytes(const CpFusedFft* fft) {
  return batch_bytes(fft) + 3 * fft->job.framing.fft_size * sizeof(float2); // And the tables
}

cudaError_t cp_fused_fft_open(CpFusedFft* fft, const float* window) {
  CP_CUDA_TRY(cudaFuncSetAttribute(fft->kernel.function,
                                   cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   fft->shared_bytes - STATIC_BYTES));
  CP_CUDA_TRY(cp_fft_open(&fft->job.fft, fft->kernel.radices, fft->kernel.n_slices));
  if (batch_bytes(fft)) {
    CP_CUDA_TRY(cudaMalloc(&fft->spectra, batch_bytes(fft)));
  }
  const CpFftPass& pass = fft->job.fft.passes[0];
  const auto fill = [&](float* table) {
    for (int n = 0; n < fft->job.framing.segment; ++n) {
      const int row = n / pass.stride;
      table[2 * cp_fft_slot(row / 2, n % pass.stride, pass.radix) + row % 2] = window[n];
    }
  };
  return cp_cuda_new_table(&fft->job.framing.window,
                           2 * cp_fft_slot(pass.radix, pass.stride, pass.radix), fill);
}

void cp_fused_fft_close(const CpFusedFft* fft) {
  cudaFree((void*)fft->job.framing.window);
  cudaFree(fft->spectra);
  cp_fft_close(&fft->job.fft);
}

static int most_dfts(const CpFusedFft* fft) {
  int most = 0;
  for (const CpFftPass& pass : fft->job.fft.passes) {
    most = max(most, pass.n_dfts);
  }
  return most;
}

/// Wide tiles write long runs. Past a sector, the general kernel gains more from a second block.
static int choose_tile(const CpFusedFft* fft, size_t n_frames) {
  int tile = CP_MAX_TILE_FRAMES;
  while (tile > CP_SECTOR && blocks_that_fit(fft, tile) < (fft->kernel.size ? 1 : 2)) {
    tile /= 2;
  }
  while (!blocks_that_fit(fft, tile)) {
    --tile;
  }
  // A small job is spread over the processors.
  while (tile > 1 && tile * most_dfts(fft) > SMALL_THREADS &&
         n_frames <= (size_t)tile * fft->n_processors / 2) {
    tile /= 2;
  }
  return tile;
}

static void launch_tiles(const CpFusedFft* fft, CpTileJob job, int tile, cudaStream_t stream) {
  const int max_threads = fft->kernel.max_threads;
  const size_t n_tiles = (job.frames.n_frames - 1) / tile + 1;
  const int n_blocks = min(blocks_that_fit(fft, tile), max_threads / MIN_THREADS); // A processor's
  const int unit = CP_WARP / std::gcd(tile, +CP_WARP); // Of a frame's threads, for whole warps
  const int n_units = min(max_threads / n_blocks / tile / unit, (most_dfts(fft) - 1) / unit + 1);
  job.pitch = pitch_of(fft, tile);
  // Blocks with large radices hide each other's loads.
  job.tiles_ahead = fft->kernel.size && n_blocks > 1 ? 0 : n_blocks * fft->n_processors;
  fft->kernel.function<<<dim3(n_tiles, fft->kernel.n_slices), dim3(tile, n_units * unit),
                         bytes_of(fft, tile), stream>>>(job);
}

static void launch_to_rows(const CpFusedFft* fft, CpFrames frames, cudaStream_t stream) {
  const int tile = choose_tile(fft, frames.n_frames);
  CpTileJob job = fft->job;
  job.frames = frames;
  // Memory with error correction must read a sector before it can write a part of it.
  job.prefetches_levels =
      fft->has_ecc && tile < CP_LINE && frames.n_frames > (size_t)tile * fft->n_processors;
  launch_tiles(fft, job, tile, stream);
}

static void launch_in_batches(const CpFusedFft* fft, CpFrames frames, cudaStream_t stream) {
  CpTileJob job = fft->job;
  CpFftPass last = job.fft.passes[job.fft.n_passes - 1];
  last.n_dfts *= job.fft.n_slices;
  job.spectrum_run = (last.n_dfts + CP_SECTOR - 1) / CP_SECTOR * CP_SECTOR;
  const UnorderedSpectra spectra = {last.radix * job.spectrum_run, job.spectrum_run,
                                    job.framing.fft_size, last, fft->spectra};
  const size_t batch_frames = BATCH_LEVELS / spectra.length / fft->n_processors * fft->n_processors;
  for (size_t first = 0; first < frames.n_frames; first += batch_frames) {
    job.frames = {frames.samples + first * job.framing.hop,
                  min(batch_frames, frames.n_frames - first), fft->spectra};
    launch_tiles(fft, job, 1, stream);
    cp_turn(spectra, job.frames.n_frames, frames.levels + first, frames.n_frames, stream);
  }
}

cudaError_t cp_fused_fft_launch(const CpFusedFft* fft, CpFrames frames, cudaStream_t stream) {
  (fft->spectra ? launch_in_batches : launch_to_rows)(fft, frames, stream);
  return cudaGetLastError();
}

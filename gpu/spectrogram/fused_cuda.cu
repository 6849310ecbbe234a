// A spectrogram by the in-kernel FFT: which kernel serves a size, and how it shares out the frames.
//
// Wherever shared memory holds enough frames, one kernel writes the rows of levels, and no
// intermediate reaches device memory. Longer frames go one to a block, and take a detour.
#include "gpu/spectrogram/kernels.cuh"

#include <numeric>

enum {
  MIN_THREADS = 256,   // Of a block, roughly, unless the job is small
  SMALL_THREADS = 64,  // And then
  MIN_ROW_FRAMES = 7,  // A narrower tile writes rows more slowly than the detour does
  STATIC_BYTES = 1024, // Of shared memory: the kernel's own, and as much again for CUDA
};

/// Spreads the points that half a warp reads at once over all banks.
static int pitch_of(const CpFusedFft* fft, int tile) {
  const int half = CP_WARP / 2;
  const int n_points = fft->job.fft.n_parts * cp_fft_part_pitch(fft->job.fft.passes[0].stride);
  return tile >= half ? n_points | 1 : roundup(n_points, half) + half / tile;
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
  CpTileKernel* const kernel = &fft->kernel;
  if (!cp_smooth_kernel(framing->fft_size, kernel)) {
    *kernel = cp_chirp_kernel(framing->fft_size);
  }
  fft->job.framing = *framing;
  fft->job.fft = cp_fft_plan(kernel->radices, kernel->n_parts, kernel->n_slices);
  if (!blocks_that_fit(fft, 1)) {
    *kernel = {};
  } else if (!blocks_that_fit(fft, MIN_ROW_FRAMES)) {
    fft->job.spectrum_length = kernel->list_bins(&fft->job, nullptr);
    return cp_detour_plan(&fft->detour, fft->job.spectrum_length, index);
  }
  return cudaSuccess;
}

size_t cp_fused_fft_bytes(const CpFusedFft* fft) {
  return fft->detour.bytes + 3 * fft->job.fft.size * sizeof(float2); // And the tables
}

cudaError_t cp_fused_fft_open(CpFusedFft* fft) {
  const CpTileKernel& kernel = fft->kernel;
  CpTileJob* const job = &fft->job;
  CP_CUDA_TRY(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   fft->shared_bytes - STATIC_BYTES));
  CP_CUDA_TRY(cp_fft_open(&job->fft));
  CP_CUDA_TRY(kernel.make_tables(job));
  return job->spectrum_length
             ? cp_detour_open(&fft->detour, [&](int* bins) { kernel.list_bins(job, bins); })
             : cudaSuccess;
}

void cp_fused_fft_close(const CpFusedFft* fft) {
  cp_detour_close(&fft->detour);
  cudaFree((void*)fft->job.window);
  cudaFree((void*)fft->job.filter);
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
  while (tile > CP_SECTOR && blocks_that_fit(fft, tile) < (fft->kernel.own_size ? 1 : 2)) {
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

/// Does the first `n_frames` of the frames. It prefetches from the rest too.
static void launch_tiles(const CpFusedFft* fft, CpFrames frames, size_t n_frames, int tile,
                         cudaStream_t stream) {
  const int max_threads = fft->kernel.max_threads;
  // The blocks that share a processor.
  const int n_blocks = min(blocks_that_fit(fft, tile), howmany(max_threads, MIN_THREADS));
  const int unit = CP_WARP / std::gcd(tile, +CP_WARP); // Of a frame's threads, for whole warps
  const int n_units = min(max_threads / n_blocks / tile / unit, howmany(most_dfts(fft), unit));
  CpTileJob job = fft->job;
  const bool writes_rows = !job.spectrum_length;
  job.frames = frames;
  job.pitch = pitch_of(fft, tile);
  // Wide tiles with large radices hide each other's loads.
  job.tiles_ahead =
      writes_rows && fft->kernel.own_size && n_blocks > 1 ? 0 : n_blocks * fft->n_processors;
  // Memory with error correction must read a sector before it can write a part of it.
  job.prefetches_levels =
      writes_rows && fft->has_ecc && tile < CP_LINE && n_frames > (size_t)tile * fft->n_processors;
  fft->kernel.function<<<dim3(howmany(n_frames, tile), fft->kernel.n_slices),
                         dim3(tile, n_units * unit), bytes_of(fft, tile), stream>>>(job);
}

cudaError_t cp_fused_fft_launch(const CpFusedFft* fft, CpFrames frames, cudaStream_t stream) {
  if (fft->job.spectrum_length) {
    const auto make = [&](size_t first, size_t n_frames, float* spectra, cudaStream_t lane) {
      const CpFrames rest = {frames.samples + first * fft->job.framing.hop, frames.n_frames - first,
                             spectra};
      launch_tiles(fft, rest, n_frames, 1, lane);
    };
    CP_CUDA_TRY(cp_detour_take(&fft->detour, frames.n_frames, frames.levels, stream, make));
  } else {
    launch_tiles(fft, frames, frames.n_frames, choose_tile(fft, frames.n_frames), stream);
  }
  return cudaGetLastError();
}

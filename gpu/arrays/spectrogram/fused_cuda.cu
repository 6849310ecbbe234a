// A spectrogram by the in-kernel FFT: which kernel serves a size, and how it shares out the frames.
//
// Wherever shared memory holds enough frames, a block writes their stretch of every row of levels.
// Longer frames take a detour through the cache.
#include "gpu/arrays/spectrogram/kernels.cuh"

#include <numeric>

enum {
  MAX_BLOCKS = 4,         // That share a processor's threads
  SMALL_THREADS = 128,    // Of a block, roughly, if the job is small
  SMALL_LEVELS = 1 << 18, // So few are sooner written one by one than sent on the detour
  DETOUR_TILE = 4,        // At most, so that a warp still writes whole sectors of the ring
  DETOUR_BLOCKS = 3,      // If so many can share a processor, they hide each other's waits
  STATIC_BYTES = 1024,    // Of shared memory: the kernel's own, and as much again for CUDA
};

/// Spreads the points that half a warp reads at once over all banks.
static int pitch_of(const CpFusedFft* fft, int tile) {
  const int banks = CP_WARP / 2; // Of shared memory, in points
  const int n_points = fft->job.fft.n_parts * cp_fft_part_pitch(fft->job.fft.passes[0].stride);
  return tile >= banks ? n_points | 1 : roundup(n_points, banks) + banks / tile;
}

static int bytes_of(const CpFusedFft* fft, int tile) {
  return tile * pitch_of(fft, tile) * sizeof(float2);
}

static int blocks_that_fit(const CpFusedFft* fft, int tile) {
  return (fft->shared_bytes + STATIC_BYTES) / (bytes_of(fft, tile) + 2 * STATIC_BYTES);
}

/// A tile much narrower than a sector writes rows more slowly than the detour does. With error
/// correction it takes two tiles to hide each other's stores, unless arithmetic sets the pace.
static bool needs_detour(const CpFusedFft* fft) {
  return fft->has_ecc && fft->kernel.kind != CP_TILE_ROUGH ? blocks_that_fit(fft, CP_SECTOR) < 2
                                                           : !blocks_that_fit(fft, CP_SECTOR - 1);
}

cudaError_t cp_fused_fft_choose(CpFusedFft* fft, const CpFraming* framing, int index) {
  CP_CUDA_TRY(cudaDeviceGetAttribute(&fft->n_processors, cudaDevAttrMultiProcessorCount, index));
  CP_CUDA_TRY(cudaDeviceGetAttribute(&fft->has_ecc, cudaDevAttrEccEnabled, index));
  CP_CUDA_TRY(
      cudaDeviceGetAttribute(&fft->shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, index));
  fft->job.framing = *framing;
  for (const auto kernel_for : {cp_own_kernel, cp_general_kernel, cp_sliced_kernel, cp_rough_kernel,
                                cp_sliced_rough_kernel}) {
    const CpTileKernel& kernel = fft->kernel = kernel_for(framing->fft_size);
    fft->job.fft = kernel.fft;
    bool can_launch = kernel.function && blocks_that_fit(fft, 1);
    if (can_launch && kernel.fft.n_slices > 1) { // It needs clusters
      CP_CUDA_TRY(cp_cuda_is_hopper_code(kernel.function, &can_launch));
    }
    if (can_launch) {
      if (needs_detour(fft)) {
        fft->job.detour = cp_detour_plan(kernel.n_lists, kernel.list_length, fft->n_processors);
      }
      return cudaSuccess;
    }
  }
  fft->kernel = {};
  return cudaSuccess;
}

size_t cp_fused_fft_bytes(const CpFusedFft* fft) {
  const size_t table_bytes = 3 * fft->job.fft.size * sizeof(float2);
  return table_bytes + cp_detour_bytes(&fft->job.detour);
}

cudaError_t cp_fused_fft_open(CpFusedFft* fft) {
  const CpTileKernel& kernel = fft->kernel;
  CpTileJob* const job = &fft->job;
  CP_CUDA_TRY(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   fft->shared_bytes - STATIC_BYTES));
  CP_CUDA_TRY(cp_fft_open(&job->fft));
  CP_CUDA_TRY(kernel.make_tables(job));
  return job->detour.n_panels ? cp_detour_open(&job->detour, kernel.list_bins(job).data())
                              : cudaSuccess;
}

void cp_fused_fft_close(const CpFusedFft* fft) {
  cp_detour_close(&fft->job.detour);
  cudaFree((void*)fft->job.window);
  cudaFree((void*)fft->job.columns);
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
  while (tile > CP_SECTOR &&
         blocks_that_fit(fft, tile) < (fft->kernel.kind == CP_TILE_OWN ? 1 : 2)) {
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

static int choose_detour_tile(const CpFusedFft* fft) {
  int tile = DETOUR_TILE;
  while (tile > 1 && blocks_that_fit(fft, tile) < DETOUR_BLOCKS) {
    tile /= 2;
  }
  return tile;
}

static dim3 block_of(const CpFusedFft* fft, int tile, int n_blocks) {
  const int unit = CP_WARP / std::gcd(tile, +CP_WARP); // Of a frame's threads, for whole warps
  const int n_units =
      min(fft->kernel.max_threads / n_blocks / tile / unit, howmany(most_dfts(fft), unit));
  return dim3(tile, n_units * unit);
}

/// Fills in what depends on the tile, and on how many blocks share a processor.
static void fit_job(const CpFusedFft* fft, int tile, int n_blocks, CpTileJob* job) {
  const bool writes_rows = !job->detour.n_panels;
  job->pitch = pitch_of(fft, tile);
  // Wide tiles with large radices hide each other's loads.
  job->tiles_ahead = writes_rows && fft->kernel.kind == CP_TILE_OWN && n_blocks > 1
                         ? 0
                         : n_blocks * fft->n_processors / job->fft.n_slices;
  // Memory with error correction must read a sector before it can write a part of it.
  job->prefetches_levels = writes_rows && fft->has_ecc && tile < CP_LINE &&
                           job->frames.n_frames > (size_t)tile * fft->n_processors;
}

cudaError_t cp_fused_fft_launch(const CpFusedFft* fft, CpFrames frames, cudaStream_t stream) {
  CpTileJob job = fft->job;
  job.frames = frames;
  if (frames.n_frames * job.framing.n_bins <= SMALL_LEVELS) {
    job.detour = {};
  }
  const int tile =
      job.detour.n_panels ? choose_detour_tile(fft) : choose_tile(fft, frames.n_frames);
  const int n_blocks = min(blocks_that_fit(fft, tile), MAX_BLOCKS);
  fit_job(fft, tile, n_blocks, &job);

  const unsigned n_slices = job.fft.n_slices;
  dim3 grid(howmany(frames.n_frames, tile) * n_slices);
  int bytes = bytes_of(fft, tile);
  if (job.detour.n_panels) {
    const int batch_blocks = CP_BATCH_FRAMES / tile * n_slices;
    bytes = max(bytes, cp_detour_shared_bytes(&job.detour, batch_blocks));
    CP_CUDA_TRY(cp_detour_start(&job.detour, frames.n_frames, batch_blocks, stream, &grid));
  }
  cudaLaunchAttribute cluster = {};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {n_slices, 1, 1};
  const cudaLaunchConfig_t launch = {
      grid, block_of(fft, tile, n_blocks), (size_t)bytes, stream, &cluster, n_slices > 1};
  return cudaLaunchKernelEx(&launch, fft->kernel.function, job);
}

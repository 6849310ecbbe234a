// The fused kernel's builds, their tables, and the size of their tiles.
#include "gpu/arrays/spectrogram/fused_kernel.cuh"
#include "gpu/staging.cuh"

enum {
  MAX_BLOCKS = 4,                  // That share a processor's threads
  MIN_TILE_FRAMES = CP_SECTOR / 2, // Shorter runs of a row are written too slowly
  SMALL_THREADS = 128,             // Of a block, roughly, if the job is small
  STATIC_BYTES = 1024,             // Of shared memory: the kernel's own, and as much again for CUDA
};

struct CpFusedBuild {
  void (*kernel)(FusedJob);
  void (*fill_tables)(const CpFraming* framing, float2* tables);
  int size, table_points, frame_points;
  int max_threads;
  int most_dfts; ///< Of a frame in any pass
};

static void fill_twiddles(int n_rows, int n_columns, int circle, float2* table) {
  for (int i = 0; i < n_rows * n_columns; ++i) {
    table[i] = cp_twiddle(i / n_columns * (i % n_columns), circle);
  }
}

template <typename F> static void fill_tables(const CpFraming* framing, float2* tables) {
  for (int n = 0; n < framing->segment; ++n) {
    const int row = n / F::COLUMNS;
    float2& pair = tables[row / 2 * F::COLUMNS + n % F::COLUMNS];
    (row % 2 ? pair.y : pair.x) = framing->window[n];
  }
  fill_twiddles(F::PARTS, F::COLUMNS, F::SIZE, tables + F::FIRST_TWIDDLES);
  fill_twiddles(F::MIDDLE, F::LAST, F::COLUMNS, tables + F::MIDDLE_TWIDDLES);
}

template <typename F, int THREADS> static constexpr CpFusedBuild build_of() {
  constexpr int later_dfts = F::PARTS * (F::MIDDLE > 1 ? MAX(F::MIDDLE, F::LAST) : 1);
  return {make_tile<F, THREADS>,
          fill_tables<F>,
          F::SIZE,
          F::TABLE_POINTS,
          F::PARTS * F::PART_PITCH,
          THREADS,
          MAX(F::COLUMNS, later_dfts)};
}

/// The radices and threads are the fastest of those timed.
static const CpFusedBuild BUILDS[] = {
    build_of<Fft<8, 1, 8>, 1024>(),   build_of<Fft<16, 1, 8>, 1024>(),
    build_of<Fft<16, 1, 16>, 1024>(), build_of<Fft<32, 1, 16>, 576>(),
    build_of<Fft<32, 1, 32>, 544>(),  build_of<Fft<64, 1, 32>, 640>(),
    build_of<Fft<32, 16, 8>, 1024>(), build_of<Fft<32, 16, 16>, 1024>(),
};

/// Spreads the points that half a warp reads at once over all banks.
static int pitch_of(const CpFusedBuild* build, int tile) {
  const int banks = CP_WARP / 2; // Of shared memory, in points
  return tile >= banks ? build->frame_points | 1
                       : roundup(build->frame_points, banks) + banks / tile;
}

static int bytes_of(const CpFusedBuild* build, int tile) {
  return tile * pitch_of(build, tile) * sizeof(float2);
}

static int blocks_that_fit(const CpFusedFft* fft, const CpFusedBuild* build, int tile) {
  return (fft->shared_bytes + STATIC_BYTES) / (bytes_of(build, tile) + 2 * STATIC_BYTES);
}

cudaError_t cp_fused_fft_choose(CpFusedFft* fft, const CpFraming* framing, int index) {
  CP_CUDA_TRY(cudaDeviceGetAttribute(&fft->n_processors, cudaDevAttrMultiProcessorCount, index));
  CP_CUDA_TRY(cudaDeviceGetAttribute(&fft->has_ecc, cudaDevAttrEccEnabled, index));
  CP_CUDA_TRY(
      cudaDeviceGetAttribute(&fft->shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, index));
  fft->framing = *framing;
  for (const CpFusedBuild& build : BUILDS) {
    if (build.size == framing->fft_size && blocks_that_fit(fft, &build, MIN_TILE_FRAMES)) {
      fft->build = &build;
    }
  }
  return cudaSuccess;
}

cudaError_t cp_fused_fft_open(CpFusedFft* fft) {
  CP_CUDA_TRY(cudaFuncSetAttribute(fft->build->kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   fft->shared_bytes - STATIC_BYTES));
  return cp_cuda_new_table(&fft->tables, fft->build->table_points,
                           [&](float2* tables) { fft->build->fill_tables(&fft->framing, tables); });
}

void cp_fused_fft_close(const CpFusedFft* fft) {
  cudaFree((void*)fft->tables);
}

/// Wide tiles write long runs, but a small job is spread over the processors.
static int choose_tile(const CpFusedFft* fft, size_t n_frames) {
  int tile = MAX_TILE_FRAMES;
  while (!blocks_that_fit(fft, fft->build, tile) ||
         (tile > 1 && tile * fft->build->most_dfts > SMALL_THREADS &&
          n_frames <= (size_t)tile * fft->n_processors / 2)) {
    tile /= 2;
  }
  return tile;
}

cudaError_t cp_fused_fft_launch(const CpFusedFft* fft, CpFrames frames, cudaStream_t stream) {
  const CpFusedBuild* const build = fft->build;
  const int tile = choose_tile(fft, frames.n_frames);
  const int n_blocks = min(blocks_that_fit(fft, build, tile), MAX_BLOCKS);
  const FusedJob job = {
      fft->framing, frames, fft->tables, pitch_of(build, tile),
      n_blocks > 1 ? 0 : fft->n_processors, // Several blocks hide each other's loads
      // Memory with error correction must read a sector before it can write a part of it.
      fft->has_ecc && tile < CP_LINE && frames.n_frames > (size_t)tile * fft->n_processors};
  const int unit = howmany(CP_WARP, tile); // Of a frame's threads, for whole warps
  const int n_units =
      min(build->max_threads / n_blocks / tile / unit, howmany(build->most_dfts, unit));
  build->kernel<<<howmany(frames.n_frames, tile), dim3(tile, n_units * unit), bytes_of(build, tile),
                  stream>>>(job);
  return cudaGetLastError();
}

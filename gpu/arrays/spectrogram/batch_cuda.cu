// A spectrogram whose frames are too long for shared memory: one kernel tapers a batch of segments,
// cuFFT transforms them, and another turns their powers into rows.
#include "gpu/arrays/spectrogram/kernels.cuh"
#include "gpu/arrays/spectrogram/trend.cuh"
#include "gpu/staging.cuh"

enum {
  BATCH_SAMPLES = 1 << 24, // Enough long frames to fill a large GPU
  TURN_FRAMES = 128,       // Long runs, so that few sectors are written in part
  TURN_WARPS = 8,
};

/// A block for each segment.
static __global__ void taper(CpFraming framing, const float* __restrict__ samples,
                             float* __restrict__ reals) {
  samples += (size_t)blockIdx.x * framing.hop;
  reals += (size_t)blockIdx.x * framing.fft_size;
  float first = 0;
  CpTrend trend = {0, 0};
  if (framing.detrend != CP_DETREND_NONE) {
    first = samples[0];
    trend = cp_team_trend(framing, samples, threadIdx.x, blockDim.x);
  }
#pragma unroll 8
  for (int n = threadIdx.x; n < framing.segment; n += blockDim.x) {
    const float rest = samples[n] - first - cp_trend_at(trend, cp_from_middle(n, framing.segment));
    reals[n] = rest * __ldg(framing.window + n);
  }
  for (int n = framing.segment + threadIdx.x; n < framing.fft_size; n += blockDim.x) {
    reals[n] = 0; // Each time, since cuFFT may write to its input
  }
}

/// A block for each 32 bins of TURN_FRAMES frames, with a warp for each y.
static __global__ void turn(CpFraming framing, const float2* __restrict__ spectra, int n_frames,
                            float* __restrict__ levels, size_t row_length) {
  __shared__ float tile[CP_WARP][TURN_FRAMES + 1];
  const int first_frame = blockIdx.y * TURN_FRAMES;
  const int first_bin = blockIdx.x * CP_WARP;
  const int own_frames = min(n_frames - first_frame, TURN_FRAMES);
  const int bin = min(first_bin + threadIdx.x, framing.n_bins - 1);
#pragma unroll 8
  for (int frame = threadIdx.y; frame < own_frames; frame += TURN_WARPS) {
    const float2 value = spectra[(first_frame + frame) * framing.n_bins + bin];
    tile[threadIdx.x][frame] = cp_level(&framing, bin, cp_power(value.x, value.y));
  }
  __syncthreads();
  for (int row = threadIdx.y; row < min(framing.n_bins - first_bin, CP_WARP); row += TURN_WARPS) {
    float* const run = levels + (first_bin + row) * row_length + first_frame;
    const int before = (uintptr_t)run / sizeof(float) % CP_LINE; // A store fills a line
    for (int frame = threadIdx.x - before; frame < own_frames; frame += CP_WARP) {
      if (frame >= 0) {
        __stcs(run + frame, tile[row][frame]); // First to leave the cache
      }
    }
  }
}

size_t cp_batch_fft_bytes(int fft_size) {
  return 3 * sizeof(float) * (fft_size + 1) * (BATCH_SAMPLES / fft_size); // In, out and work
}

cudaError_t cp_batch_fft_open(CpBatchFft* fft, const CpFraming* framing) {
  const int fft_size = framing->fft_size;
  fft->framing = *framing;
  fft->framing.window = nullptr;
  CP_CUDA_TRY(cp_cuda_new_table(&fft->framing.window, framing->segment, [&](float* table) {
    memcpy(table, framing->window, framing->segment * sizeof(float));
  }));
  fft->batch_frames = BATCH_SAMPLES / fft_size;
  const size_t real_bytes = sizeof(float) * fft_size * fft->batch_frames;
  CP_CUDA_TRY(cudaMalloc(&fft->reals, real_bytes));
  CP_CUDA_TRY(cudaMemset(fft->reals, 0, real_bytes));
  CP_CUDA_TRY(cudaMalloc(&fft->bins, sizeof(float2) * (fft_size / 2 + 1) * fft->batch_frames));
  CP_CUDA_TRY(
      cp_cuda_from_cufft(cufftPlan1d(&fft->handle, fft_size, CUFFT_R2C, fft->batch_frames)));
  fft->has_handle = true;
  return cudaSuccess;
}

void cp_batch_fft_close(const CpBatchFft* fft) {
  if (fft->has_handle) {
    cufftDestroy(fft->handle);
  }
  cudaFree(fft->bins);
  cudaFree(fft->reals);
  cudaFree((void*)fft->framing.window);
}

cudaError_t cp_batch_fft_launch(const CpBatchFft* fft, CpFrames frames, cudaStream_t stream) {
  const CpFraming* const framing = &fft->framing;
  CP_CUDA_TRY(cp_cuda_from_cufft(cufftSetStream(fft->handle, stream)));
  for (size_t first = 0; first < frames.n_frames; first += fft->batch_frames) {
    const int n_frames = min(frames.n_frames - first, (size_t)fft->batch_frames);
    taper<<<n_frames, CP_MAX_THREADS, 0, stream>>>(*framing, frames.samples + first * framing->hop,
                                                   fft->reals);
    CP_CUDA_TRY(cp_cuda_from_cufft(cufftExecR2C(fft->handle, fft->reals, fft->bins)));
    const dim3 tiles(howmany(framing->n_bins, CP_WARP), howmany(n_frames, TURN_FRAMES));
    turn<<<tiles, dim3(CP_WARP, TURN_WARPS), 0, stream>>>(*framing, fft->bins, n_frames,
                                                          frames.levels + first, frames.n_frames);
  }
  return cudaGetLastError();
}

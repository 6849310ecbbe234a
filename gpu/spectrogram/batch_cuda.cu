// A spectrogram of any size: one kernel tapers a batch of segments, cuFFT transforms them, and
// another turns their powers into rows. A batch is small enough to stay in a large GPU's cache.
#include "gpu/spectrogram/kernels.cuh"
#include "gpu/spectrogram/team_fft.cuh"

enum {
  BATCH_SAMPLES = 1 << 22,
  MAX_BATCH_FRAMES = 1 << 16,
  THREAD_SAMPLES = 16,
  MAX_THREADS = 1024,
  TILE = CP_WARP,
  TILE_WARPS = 4,
};

/// A block for each segment.
static __global__ void taper(CpFraming framing, const float* __restrict__ samples,
                             float* __restrict__ reals) {
  __shared__ float scratch[MAX_THREADS / CP_WARP];
  samples += (size_t)blockIdx.x * framing.hop;
  reals += (size_t)blockIdx.x * framing.fft_size;
  float first = 0;
  CpTrend trend = {0, 0};
  if (framing.detrend != CP_DETREND_NONE) {
    first = samples[0];
    float sum = 0;
    float moment = 0;
#pragma unroll 8
    for (int n = threadIdx.x; n < framing.segment; n += blockDim.x) {
      sum += samples[n] - first;
      moment += (samples[n] - first) * cp_from_middle(n, framing.segment);
    }
    moment = framing.detrend == CP_DETREND_LINEAR ? cp_team_sum(moment, blockDim.x, scratch) : 0;
    trend = cp_trend_fit(cp_team_sum(sum, blockDim.x, scratch), moment, framing.segment);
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

/// A block for each square of bins and frames.
static __global__ void measure(CpFraming framing, const float2* __restrict__ bins, int n_frames,
                               float* __restrict__ levels, size_t row_length) {
  __shared__ float tile[TILE][TILE + 1];
  const int first_bin = blockIdx.x * TILE;
  const int first_frame = blockIdx.y * TILE;
#pragma unroll
  for (int i = 0; i < TILE; i += TILE_WARPS) {
    const int frame = min(first_frame + i + threadIdx.y, n_frames - 1);
    const int bin = min(first_bin + threadIdx.x, framing.n_bins - 1);
    const float2 value = bins[frame * framing.n_bins + bin];
    tile[i + threadIdx.y][threadIdx.x] = (value.x * value.x + value.y * value.y) *
                                         cp_bin_gain(bin, framing.fft_size, framing.inner_gain);
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < TILE; i += TILE_WARPS) {
    const int frame = first_frame + threadIdx.x;
    const int bin = first_bin + i + threadIdx.y;
    const float power = tile[threadIdx.x][i + threadIdx.y];
    if (frame < n_frames && bin < framing.n_bins) {
      levels[bin * row_length + frame] = framing.decibels ? cp_decibels(power) : power;
    }
  }
}

/// cuFFT also calls it an internal error when memory is short.
static cudaError_t from_cufft(cufftResult result) {
  return result == CUFFT_SUCCESS ? cudaSuccess
         : result == CUFFT_ALLOC_FAILED || result == CUFFT_INTERNAL_ERROR
             ? cudaErrorMemoryAllocation
             : cudaErrorLaunchFailure;
}

static int batch_frames_for(int fft_size) {
  return min(BATCH_SAMPLES / fft_size, MAX_BATCH_FRAMES);
}

size_t cp_batch_fft_bytes(int fft_size) {
  return 3 * sizeof(float) * (fft_size + 1) * batch_frames_for(fft_size); // In, out and work
}

cudaError_t cp_batch_fft_open(CpBatchFft* fft, int fft_size) {
  fft->batch_frames = batch_frames_for(fft_size);
  const size_t real_bytes = sizeof(float) * fft_size * fft->batch_frames;
  CP_CUDA_TRY(cudaMalloc(&fft->reals, real_bytes));
  CP_CUDA_TRY(cudaMemset(fft->reals, 0, real_bytes));
  CP_CUDA_TRY(cudaMalloc(&fft->bins, sizeof(float2) * (fft_size / 2 + 1) * fft->batch_frames));
  CP_CUDA_TRY(from_cufft(cufftPlan1d(&fft->handle, fft_size, CUFFT_R2C, fft->batch_frames)));
  fft->has_handle = true;
  return cudaSuccess;
}

void cp_batch_fft_close(const CpBatchFft* fft) {
  if (fft->has_handle) {
    cufftDestroy(fft->handle);
  }
  cudaFree(fft->bins);
  cudaFree(fft->reals);
}

cudaError_t cp_batch_fft_launch(const CpBatchFft* fft, const CpFraming* framing, CpFrames frames,
                                cudaStream_t stream) {
  int n_threads = CP_WARP;
  while (n_threads < MAX_THREADS && n_threads * THREAD_SAMPLES < framing->segment) {
    n_threads *= 2;
  }
  CP_CUDA_TRY(from_cufft(cufftSetStream(fft->handle, stream)));
  for (size_t first = 0; first < frames.n_frames; first += fft->batch_frames) {
    const int n_frames = min(frames.n_frames - first, (size_t)fft->batch_frames);
    taper<<<n_frames, n_threads, 0, stream>>>(*framing, frames.samples + first * framing->hop,
                                              fft->reals);
    CP_CUDA_TRY(from_cufft(cufftExecR2C(fft->handle, fft->reals, fft->bins)));
    const dim3 tiles((framing->n_bins + TILE - 1) / TILE, (n_frames + TILE - 1) / TILE);
    measure<<<tiles, dim3(TILE, TILE_WARPS), 0, stream>>>(*framing, fft->bins, n_frames,
                                                          frames.levels + first, frames.n_frames);
  }
  return cudaGetLastError();
}

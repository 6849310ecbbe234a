// A spectrogram by cuFFT: one kernel tapers a batch of segments, cuFFT transforms them in place,
// and another kernel transposes their powers into rows.
//
// The transform is complex, which keeps every frame apart from its neighbours' NaN and rounding. A
// frame of even size is taken as half as many complex points, and its bins are then separated.
#include "gpu/arrays/spectrogram/methods_cuda.cuh"
#include "gpu/arrays/spectrogram/trend.cuh"
#include "gpu/dft.cuh"
#include "gpu/staging.cuh"

enum {
  LARGE_POINTS = 1 << 22, // Enough long frames to fill a GPU; more would leave its cache
  SMALL_POINTS = 1 << 17, // A batch that takes no longer than its launches
  TAPER_THREADS = 256,
  MAX_TEAM = 1024,
  THREAD_SAMPLES = 16,    // That each thread of a team tapers, roughly
  TRANSPOSE_FRAMES = 128, // Long runs, so that few sectors are written in part
  TRANSPOSE_WARPS = 8,
};

CP_FORMULA int points_of(int fft_size) {
  return fft_size % 2 ? fft_size : fft_size / 2;
}

/// A team of threads for each segment.
static __global__ void taper(CpFraming framing, const float* __restrict__ samples, int n_frames,
                             int team, float2* __restrict__ points) {
  const int frame = (blockIdx.x * blockDim.x + threadIdx.x) / team;
  const bool detrends = framing.detrend != CP_DETREND_NONE;
  samples = frame < n_frames ? samples + (size_t)frame * framing.hop : nullptr;
  const CpTrend trend = detrends ? cp_team_trend(framing, samples, threadIdx.x, team) : CpTrend{};
  if (!samples) {
    return;
  }
  const float first = detrends ? samples[0] : 0;
  const auto tapered = [&](int n) {
    return n < framing.segment
               ? (samples[n] - first - cp_trend_at(trend, cp_from_middle(n, framing.segment))) *
                     __ldg(framing.window + n)
               : 0;
  };
  const int n_points = points_of(framing.fft_size);
  const bool is_odd = framing.fft_size % 2;
#pragma unroll 4
  for (int n = threadIdx.x & (team - 1); n < n_points; n += team) {
    points[frame * n_points + n] = {tapered(is_odd ? n : 2 * n), is_odd ? 0 : tapered(2 * n + 1)};
  }
}

/// A bin of a real frame, from two of the transform of its pairs of samples.
static __device__ __forceinline__ float2 separate(float2 own, float2 mirror, float2 twiddle) {
  const float2 odd = cp_times({own.y + mirror.y, mirror.x - own.x}, twiddle);
  return {0.5F * (own.x + mirror.x + odd.x), 0.5F * (own.y - mirror.y + odd.y)};
}

/// A block for each 32 bins of TRANSPOSE_FRAMES frames, with a warp for each y.
static __global__ void transpose(CpFraming framing, const float2* __restrict__ points, int n_frames,
                                 float* __restrict__ levels, size_t row_length) {
  __shared__ float tile[CP_WARP][TRANSPOSE_FRAMES + 1];
  const int n_across = howmany(framing.n_bins, CP_WARP);
  const int first_frame = blockIdx.x / n_across * TRANSPOSE_FRAMES;
  const int first_bin = blockIdx.x % n_across * CP_WARP;
  const int own_frames = min(n_frames - first_frame, TRANSPOSE_FRAMES);
  const int bin = min(first_bin + threadIdx.x, framing.n_bins - 1);
  const int n_points = points_of(framing.fft_size);
  const int own = bin % n_points;
  const int mirror = (n_points - bin) % n_points;
  float2 twiddle;
  sincospif(__fdiv_rn(-2 * bin, framing.fft_size), &twiddle.y, &twiddle.x);
#pragma unroll 8
  for (int frame = threadIdx.y; frame < own_frames; frame += TRANSPOSE_WARPS) {
    const float2* const spectrum = points + (first_frame + frame) * n_points;
    const float2 value =
        framing.fft_size % 2 ? spectrum[own] : separate(spectrum[own], spectrum[mirror], twiddle);
    tile[threadIdx.x][frame] = cp_level(&framing, bin, cp_power(value.x, value.y));
  }
  __syncthreads();
  for (int row = threadIdx.y; row < min(framing.n_bins - first_bin, CP_WARP);
       row += TRANSPOSE_WARPS) {
    float* const run = levels + (first_bin + row) * row_length + first_frame;
    const int before = (uintptr_t)run / sizeof(float) % CP_LINE; // A store fills a line
    for (int frame = threadIdx.x - before; frame < own_frames; frame += CP_WARP) {
      if (frame >= 0) {
        __stcs(run + frame, tile[row][frame]); // First to leave the cache
      }
    }
  }
}

static size_t points_bytes(int fft_size) {
  return sizeof(float2) * roundup(LARGE_POINTS, points_of(fft_size));
}

size_t cp_batch_fft_bytes(int fft_size) {
  return 2 * points_bytes(fft_size); // With cuFFT's own
}

static cudaError_t make_plan(CpBatchPlan* plan, int n_points, int batch_points) {
  const int n_frames = howmany(batch_points, n_points);
  CP_CUDA_TRY(cp_cuda_from_cufft(cufftPlan1d(&plan->handle, n_points, CUFFT_C2C, n_frames)));
  plan->n_frames = n_frames;
  return cudaSuccess;
}

cudaError_t cp_batch_fft_open(CpBatchFft* fft, const CpFraming* framing) {
  fft->framing = *framing;
  fft->framing.window = nullptr;
  CP_CUDA_TRY(cp_cuda_new_table(&fft->framing.window, framing->segment, [&](float* table) {
    memcpy(table, framing->window, framing->segment * sizeof(float));
  }));
  CP_CUDA_TRY(cudaMalloc(&fft->points, points_bytes(framing->fft_size)));
  CP_CUDA_TRY(cudaMemset(fft->points, 0, points_bytes(framing->fft_size)));
  CP_CUDA_TRY(make_plan(&fft->small, points_of(framing->fft_size), SMALL_POINTS));
  return make_plan(&fft->large, points_of(framing->fft_size), LARGE_POINTS);
}

void cp_batch_fft_close(const CpBatchFft* fft) {
  for (const CpBatchPlan& plan : {fft->small, fft->large}) {
    if (plan.n_frames) {
      cufftDestroy(plan.handle);
    }
  }
  cudaFree(fft->points);
  cudaFree((void*)fft->framing.window);
}

cudaError_t cp_batch_fft_launch(const CpBatchFft* fft, CpFrames frames, cudaStream_t stream) {
  const CpFraming* const framing = &fft->framing;
  int team = 1;
  while (team < MAX_TEAM && team * THREAD_SAMPLES < framing->fft_size) {
    team *= 2;
  }
  const int n_threads = max(team, TAPER_THREADS);
  for (size_t first = 0; first < frames.n_frames; first += fft->large.n_frames) {
    const int n_frames = min(frames.n_frames - first, (size_t)fft->large.n_frames);
    const cufftHandle plan = (n_frames <= fft->small.n_frames ? fft->small : fft->large).handle;
    taper<<<howmany(n_frames, n_threads / team), n_threads, 0, stream>>>(
        *framing, frames.samples + first * framing->hop, n_frames, team, fft->points);
    CP_CUDA_TRY(cp_cuda_from_cufft(cufftSetStream(plan, stream)));
    CP_CUDA_TRY(cp_cuda_from_cufft(cufftExecC2C(plan, fft->points, fft->points, CUFFT_FORWARD)));
    const int n_tiles = howmany(framing->n_bins, CP_WARP) * howmany(n_frames, TRANSPOSE_FRAMES);
    transpose<<<n_tiles, dim3(CP_WARP, TRANSPOSE_WARPS), 0, stream>>>(
        *framing, fft->points, n_frames, frames.levels + first, frames.n_frames);
  }
  return cudaGetLastError();
}

// The kernel for sizes with a large factor: the magnitudes of a DFT as a convolution with a chirp
// (Bluestein's algorithm).
//
// A longer FFT, of complex points, takes each frame down to its bins. These are multiplied by the
// chirp's, and the same passes in reverse bring them back, so that they are never put in order.
// Two real frames could share one convolution, but a NaN or the rounding of a loud one would then
// reach its neighbour.
#include "gpu/spectrogram/tile.cuh"
#include "gpu/staging.cuh"

enum {
  INNER_BITS = 4, // The passes after the first are of powers of two, up to this one
  INNER_RADIX = 1 << INNER_BITS,
};

/// The window's table includes the chirp. The segment ends within two thirds of the length.
template <int RADIX>
static __device__ __forceinline__ void first_pass(const CpTileJob& job, CpFrameTile tile,
                                                  float2* frames) {
  constexpr int ROWS = RADIX - RADIX / 3;
  const auto load = [&](int frame, int first, int stride, float2* points) {
    float reals[ROWS];
    cp_fetch<ROWS, 0>(job.framing, tile, frame, first, stride, reals);
    const float2* const column = cp_opaque(job.window + cp_fft_slot(0, first, RADIX));
#pragma unroll
    for (int n = 0; n < RADIX; ++n) {
      points[n] = {0, 0};
      if (n < ROWS) {
        const float2 weight = __ldg(column + n * CP_WARP);
        points[n] = {reals[n] * weight.x, reals[n] * weight.y};
      }
    }
  };
  cp_fft_first_pass<RADIX, 0, RADIX>(job.fft.passes[0], load, frames, job.pitch);
}

template <bool BACK>
static __device__ __forceinline__ void middle_pass(const CpFftPass& pass, float2* frame) {
  cp_with_radix<0, 1, INNER_BITS>(31 - __clz(pass.radix), [&](auto bits) {
    cp_fft_middle_pass<1 << bits, 0, BACK>(pass, frame);
  });
}

/// The last pass down, the product, and the first pass back.
static __device__ __forceinline__ void filter(const CpTileJob& job, float2* frame) {
  const CpFftPass& pass = job.fft.passes[job.fft.n_passes - 1];
  cp_fft_pass<INNER_RADIX, 1>(pass, frame, [&](int number, CpFftDft dft, float2* bins) {
    const float2* const column = job.filter + cp_fft_slot(0, number, INNER_RADIX);
    float2 points[INNER_RADIX];
#pragma unroll
    for (int k = 0; k < INNER_RADIX; ++k) {
      const float2 product = cp_times(bins[k], __ldg(column + k * CP_WARP));
      points[k] = {product.y, product.x}; // With its parts swapped, a DFT is its own inverse
    }
    cp_thread_dft<INNER_RADIX>(points, bins);
#pragma unroll
    for (int k = 0; k < INNER_RADIX; ++k) {
      frame[dft.place + k] = bins[k];
    }
  });
}

/// The first pass in reverse. The bins are the first third of its results.
template <int RADIX>
static __device__ __forceinline__ void last_pass(const CpTileJob& job, const float2* frame) {
  const CpFftPass& pass = job.fft.passes[0];
  const size_t row = job.spectrum_length ? 1 : job.frames.n_frames;
  float* const levels = job.frames.levels + cp_own_frame() * max(job.spectrum_length, 1);
  const int n_dfts = cp_own_frame() < job.frames.n_frames ? pass.n_dfts : 0;
  __syncthreads();
#pragma unroll 1
  for (int first = threadIdx.y; first < n_dfts; first += blockDim.y) {
    const int stride = cp_stride_of<0>(pass);
    float2 points[RADIX], bins[RADIX];
#pragma unroll
    for (int n = 0; n < RADIX; ++n) {
      points[n] = frame[first + n * cp_fft_part_pitch(stride)];
    }
    cp_fft_twiddle<RADIX>(pass.twiddles + cp_fft_slot(0, first, RADIX), points);
    cp_thread_dft<RADIX>(points, bins);
#pragma unroll
    for (int k = 0, bin = first; k <= RADIX / 3; ++k, bin += stride) {
      if (bin < job.framing.n_bins) {
        levels[bin * row] = cp_level(&job.framing, bin, cp_power(bins[k].x, bins[k].y));
      }
    }
  }
}

static __global__ void __launch_bounds__(CP_MAX_THREADS)
    make_chirp_tile(const __grid_constant__ CpTileJob job) {
  extern __shared__ float2 frames[];
  const CpFftPass* const passes = job.fft.passes;
  const CpFrameTile tile = cp_tile_open<0>(job);
  cp_with_radix<0>(passes[0].radix, [&](auto radix) { first_pass<radix>(job, tile, frames); });
  cp_prefetch_samples(job);
  float2* const own = frames + threadIdx.x * job.pitch;
  for (int i = 1; i < job.fft.n_passes - 1; ++i) {
    middle_pass<false>(passes[i], own);
  }
  filter(job, own);
  cp_prefetch_levels(job);
  for (int i = job.fft.n_passes - 2; i > 0; --i) {
    middle_pass<true>(passes[i], own);
  }
  cp_with_radix<0>(passes[0].radix, [&](auto radix) { last_pass<radix>(job, own); });
}

/// The spectrum of the chirp's conjugate, over the length, straight from its definition. A block
/// makes the bins of one of the last pass's DFTs.
static __global__ void make_filter(CpFftPass pass, int size, float2* table) {
  const int length = pass.n_dfts * INNER_RADIX;
  const double step =
      (double)(cp_fft_dft(pass, blockIdx.x).index + threadIdx.x * pass.n_dfts) / length;
  const double sweep = 0.5 / size;
  double2 sum = {0, 0};
  for (int n = 1 - size; n <= size / 2; ++n) {
    const double turns = n * (n * sweep - step);
    float2 term;
    sincospif(2 * (float)(turns - rint(turns)), &term.y, &term.x);
    sum = {sum.x + term.x, sum.y + term.y};
  }
  table[cp_fft_slot(threadIdx.x, blockIdx.x, INNER_RADIX)] = {(float)(sum.x / length),
                                                              (float)(sum.y / length)};
}

static cudaError_t make_tables(CpTileJob* job) {
  const int size = job->framing.fft_size;
  const CpFftPass& first = job->fft.passes[0];
  const CpFftPass& last = job->fft.passes[job->fft.n_passes - 1];
  CP_CUDA_TRY(
      cudaMalloc(&job->filter, cp_fft_table_length(last.radix, last.n_dfts) * sizeof(float2)));
  make_filter<<<last.n_dfts, last.radix>>>(last, size, (float2*)job->filter);
  CP_CUDA_TRY(cudaGetLastError());
  const auto fill = [&](float2* table) {
    for (int n = 0; n < job->framing.segment; ++n) {
      table[cp_fft_slot(n / first.stride, n % first.stride, first.radix)] =
          cp_times(cp_twiddle(cp_chirp_steps(n, size), 2 * size), {job->framing.window[n], 0});
    }
  };
  return cp_cuda_new_table(&job->window, cp_fft_table_length(first.radix, first.stride), fill);
}

static int list_bins(const CpTileJob* job, int* bins) {
  const int length = roundup(job->framing.n_bins, CP_SECTOR);
  for (int i = 0; i < length && bins; ++i) {
    bins[i] = i < job->framing.n_bins ? i : -1;
  }
  return length;
}

/// The inner passes take as few bits of the length as leave a first radix. A large one wastes the
/// least length, and spreads its parts over the banks.
CpTileKernel cp_chirp_kernel(int size) {
  const int least = cp_least_chirp_length(size);
  int bits = INNER_BITS;
  while (least > CP_FFT_MAX_RADIX << bits) {
    ++bits;
  }
  const int radix = max(((least - 1) >> bits) + 1, 2);
  CpTileKernel kernel = {make_chirp_tile, make_tables, list_bins, 0,
                         CP_MAX_THREADS,  radix,       1,         {radix}};
  for (int i = (bits - 1) / INNER_BITS + 1; i > 0; --i, bits -= INNER_BITS) {
    kernel.radices[i] = 1 << min(bits, INNER_BITS);
  }
  return kernel;
}

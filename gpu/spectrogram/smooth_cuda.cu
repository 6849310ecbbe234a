// The kernels for sizes whose factors are small: one FFT of each real frame.
#include "gpu/spectrogram/tile.cuh"
#include "gpu/staging.cuh"

enum {
  WIDE_THREADS = 576, // For the largest radices, which need more registers
};

/// The window's table holds the weights of two rows in each entry.
template <int RADIX>
static __device__ __forceinline__ void weigh(const float2* window, int first, const float* reals,
                                             float2* points) {
  const float2* const column = cp_opaque(window + cp_fft_slot(0, first, RADIX));
#pragma unroll
  for (int n = 0; n < RADIX; ++n) {
    const float2 pair = __ldg(column + n / 2 * CP_WARP);
    points[n] = {reals[n] * (n % 2 ? pair.y : pair.x), 0};
  }
}

template <int RADIX>
static __device__ __forceinline__ void measure(const CpFraming& framing, int first_bin,
                                               const float2* bins, float* levels) {
  const int size = framing.fft_size;
#pragma unroll
  for (int k = 0; k < RADIX; ++k) {
    const float gain = k == 0 || k == RADIX / 2 // Only these can be the spectrum's ends
                           ? cp_bin_gain(first_bin + k * (size / RADIX), size, framing.inner_gain)
                           : framing.inner_gain;
    levels[k] = gain * cp_power(bins[k].x, bins[k].y);
  }
  if (framing.decibels) {
#pragma unroll
    for (int k = 0; k < RADIX; ++k) {
      levels[k] = cp_decibels(levels[k]);
    }
  }
}

/// Stores every STEPth level, `jump` apart.
template <int COUNT, int STEP = 1>
static __device__ __forceinline__ void store(const float* levels, float* place, size_t jump,
                                             bool with_last = true) {
#pragma unroll
  for (int i = 0; i < COUNT; ++i, place += jump) {
    if (i < COUNT - 1 || with_last) {
      *place = levels[i * STEP];
    }
  }
}

/// Writes each level where cp_fft_bin() says, in a run upwards and a run of mirrors.
template <int RADIX>
static __device__ __forceinline__ void write_rows(const CpTileJob& job, size_t frame, CpFftDft dft,
                                                  const float* levels) {
  constexpr int MIDDLE = RADIX / 2;
  const size_t row = job.frames.n_frames;
  const int step = job.framing.fft_size / RADIX;
  const bool is_middle_low = 2 * (dft.index + MIDDLE * step) <= job.framing.fft_size;
  float* const column = job.frames.levels + frame;
  store<MIDDLE + 1>(levels, column + dft.index * row, step * row, is_middle_low);
  if (dft.has_twin) {
    store<RADIX - MIDDLE, -1>(levels + RADIX - 1, column + (step - dft.index) * row, step * row,
                              !is_middle_low);
  }
}

template <int RADIX>
static __device__ __forceinline__ void last_pass(const CpTileJob& job, CpFftPass pass, int slice,
                                                 const float2* points) {
  const int first = slice * pass.n_dfts;
  pass.dfts += first;
  const size_t frame = cp_own_frame();
  cp_fft_pass<RADIX, 1>(pass, points, [&](int number, CpFftDft dft, const float2* bins) {
    float levels[RADIX];
    measure<RADIX>(job.framing, dft.index, bins, levels);
    if (job.spectrum_length) {
      store<RADIX>(levels, job.frames.levels + frame * job.spectrum_length + first + number,
                   job.spectrum_length / RADIX);
    } else if (frame < job.frames.n_frames) {
      write_rows<RADIX>(job, frame, dft, levels);
    }
  });
}

/// The radices are those of the job's FFT, with a MIDDLE of 1 for none, or else all 0.
template <int THREADS, int FIRST, int MIDDLE, int LAST, int SLICES>
static __global__ void __launch_bounds__(THREADS) make_tile(const __grid_constant__ CpTileJob job) {
  constexpr int TEAM = MIDDLE * LAST <= CP_WARP ? MIDDLE * LAST : 0;
  extern __shared__ float2 frames[];
  const CpFftPass* const passes = job.fft.passes;
  const int last = FIRST ? 1 + (MIDDLE > 1) : job.fft.n_passes - 1;
  const CpFrameTile tile = cp_tile_open<TEAM>(job);
  if (last == 1) { // A pass before they are written, or else below
    cp_prefetch_levels(job);
  }
  cp_with_radix<FIRST>(passes[0].radix, [&](auto radix) {
    const auto load = [&](int frame, int first, int stride, float2* points) {
      float reals[radix];
      cp_fetch<radix, TEAM>(job.framing, tile, frame, first, stride, reals);
      weigh<radix>(job.window, first, reals, points);
    };
    cp_fft_first_pass<radix, MIDDLE * LAST, cp_fft_parts(radix, SLICES)>(passes[0], load, frames,
                                                                         job.pitch);
  });
  cp_prefetch_samples(job);
  if (last > 1) {
    cp_prefetch_levels(job);
  }
  float2* const own = frames + threadIdx.x * job.pitch;
  for (int i = 1; i < last; ++i) {
    cp_with_radix<MIDDLE>(passes[i].radix,
                          [&](auto radix) { cp_fft_middle_pass<radix, LAST>(passes[i], own); });
  }
  cp_with_radix<LAST>(passes[last].radix, [&](auto radix) {
    last_pass<radix>(job, passes[last], SLICES > 1 ? blockIdx.y : 0, own);
  });
}

static cudaError_t make_tables(CpTileJob* job) {
  const CpFftPass& pass = job->fft.passes[0];
  const auto fill = [&](float2* table) {
    for (int n = 0; n < job->framing.segment; ++n) {
      const int row = n / pass.stride;
      float2& pair = table[cp_fft_slot(row / 2, n % pass.stride, pass.radix)];
      (row % 2 ? pair.y : pair.x) = job->framing.window[n];
    }
  };
  return cp_cuda_new_table(&job->window, cp_fft_table_length(pass.radix, pass.stride), fill);
}

/// A spectrum is in the order of the last pass: a run of every DFT's first level, then of its
/// second. Each run starts on a sector.
static int list_bins(const CpTileJob* job, int* bins) {
  const CpFftPass& last = job->fft.passes[job->fft.n_passes - 1];
  const int n_dfts = last.n_dfts * job->fft.n_slices;
  const int run = roundup(n_dfts, CP_SECTOR);
  for (int i = 0; i < last.radix * run && bins; ++i) {
    bins[i] = i % run < n_dfts ? cp_fft_bin(&job->fft, i % run, i / run) : -1;
  }
  return last.radix * run;
}

template <int THREADS, int FIRST, int MIDDLE, int LAST, int SLICES = 1>
static constexpr CpTileKernel kernel_of() {
  return {make_tile<THREADS, FIRST, MIDDLE, LAST, SLICES>,
          make_tables,
          list_bins,
          FIRST * MIDDLE * LAST,
          THREADS,
          cp_fft_parts(FIRST, SLICES),
          SLICES,
          {FIRST, MIDDLE > 1 ? MIDDLE : LAST, MIDDLE > 1 ? LAST : 0}};
}

/// Powers of two have kernels of their own, with larger radices and no strides to work out. So have
/// a tenth and a fifth of a second at 48 kHz, and a tenth and a whole one at 44.1 kHz.
static const CpTileKernel OWN_KERNELS[] = {
    kernel_of<CP_MAX_THREADS, 16, 1, 16>(),   kernel_of<CP_MAX_THREADS, 32, 1, 16>(),
    kernel_of<WIDE_THREADS, 32, 1, 32>(),     kernel_of<WIDE_THREADS, 64, 1, 32>(),
    kernel_of<CP_MAX_THREADS, 32, 16, 8>(),   kernel_of<CP_MAX_THREADS, 32, 16, 16>(),
    kernel_of<WIDE_THREADS, 32, 16, 32>(),    kernel_of<WIDE_THREADS, 32, 32, 32>(),
    kernel_of<WIDE_THREADS, 64, 32, 32, 2>(), kernel_of<CP_MAX_THREADS, 32, 15, 10>(),
    kernel_of<CP_MAX_THREADS, 32, 20, 15>(),  kernel_of<CP_MAX_THREADS, 21, 21, 10>(),
    kernel_of<WIDE_THREADS, 42, 35, 30>(),
};

bool cp_smooth_kernel(int size, CpTileKernel* kernel) {
  for (const CpTileKernel& own : OWN_KERNELS) {
    if (own.own_size == size) {
      *kernel = own;
      return true;
    }
  }
  *kernel = kernel_of<CP_MAX_THREADS, 0, 0, 0>();
  const bool is_smooth = cp_fft_factorise(size, kernel->radices);
  kernel->n_parts = cp_fft_parts(kernel->radices[0], 1);
  return is_smooth;
}

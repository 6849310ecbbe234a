// The kernels for sizes whose factors are small: one FFT of each real frame.
#include "gpu/arrays/spectrogram/fetch.cuh"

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

/// Writes each level where cp_fft_list_bins() says, in a run upwards and a run of mirrors.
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
static __device__ __forceinline__ void last_pass(const CpTileJob& job, CpFrameTile tile,
                                                 CpFftPass pass, int slice, const float2* points) {
  const int first = slice * pass.n_dfts;
  pass.dfts += first;
  cp_fft_pass<RADIX, 1>(pass, points, [&](int number, CpFftDft dft, const float2* bins) {
    float levels[RADIX];
    measure<RADIX>(job.framing, dft.index, bins, levels);
    cp_hand_on<RADIX>(job, tile, first + number, levels,
                      [&](size_t frame) { write_rows<RADIX>(job, frame, dft, levels); });
  });
}

template <int RADIX, int STRIDE, int TEAM, int SLICES>
static __device__ __forceinline__ void first_pass(const CpTileJob& job, CpFrameTile tile) {
  const auto load = [&](int frame, int first, int stride, float2* points) {
    float reals[RADIX];
    cp_fetch<RADIX, TEAM>(job, tile, frame, first, stride, reals);
#pragma unroll
    for (int n = 0; n < RADIX; ++n) {
      points[n] = {reals[n], 0};
    }
  };
  cp_fft_first_pass<RADIX, STRIDE, SLICES>(job.fft.passes[0], load, cp_tile_frames(), job.pitch);
}

/// The radices are those of the job's FFT, with a MIDDLE of 1 for none, or 0 for any.
template <int THREADS, int FIRST, int MIDDLE, int LAST, int SLICES>
static __global__ void __launch_bounds__(THREADS) make_tile(const __grid_constant__ CpTileJob job) {
  constexpr int TEAM = MIDDLE * LAST <= CP_WARP ? MIDDLE * LAST : 0;
  const CpFftPass* const passes = job.fft.passes;
  const int last = LAST ? 1 + (MIDDLE > 1) : job.fft.n_passes - 1;
  const CpFrameTile tile = cp_tile_open<TEAM, SLICES>(job);
  float2* const own = cp_tile_frames() + threadIdx.x * job.pitch;
  if (tile.n_frames) {
    if (last == 1) { // A pass before they are written, or else below
      cp_prefetch_levels(job);
    }
    cp_with_radix<FIRST, CP_FFT_MAX_FIRST>(passes[0].radix, [&](auto radix) {
      first_pass<radix, MIDDLE * LAST, TEAM, SLICES>(job, tile);
    });
    cp_prefetch_samples(job, tile);
    if (last > 1) {
      cp_prefetch_levels(job);
    }
    for (int i = 1; i < last; ++i) {
      cp_with_radix<MIDDLE>(passes[i].radix,
                            [&](auto radix) { cp_fft_middle_pass<radix, LAST>(passes[i], own); });
    }
  }
  cp_detour_wait(job);
  if (tile.n_frames) {
    cp_with_radix<LAST>(passes[last].radix, [&](auto radix) {
      last_pass<radix>(job, tile, passes[last], blockIdx.x % SLICES, own);
    });
  }
  cp_detour_turn(job, (float*)cp_tile_frames());
}

static cudaError_t make_tables(CpTileJob* job) {
  return cp_make_window(job, job->fft.passes[0].radix,
                        [&](int n) { return job->framing.window[n]; });
}

static std::vector<int> list_bins(const CpTileJob* job) {
  return cp_fft_list_bins(&job->fft);
}

typedef struct {
  void (*function)(CpTileJob);
  CpTileKind kind;
  int max_threads, n_slices;
  int radices[CP_FFT_MAX_PASSES];
} Build;

template <int THREADS, int FIRST, int MIDDLE, int LAST, int SLICES = 1>
static constexpr Build build_of() {
  return {make_tile<THREADS, FIRST, MIDDLE, LAST, SLICES>,
          LAST ? CP_TILE_OWN : CP_TILE_GENERAL,
          THREADS,
          SLICES,
          {FIRST, MIDDLE > 1 ? MIDDLE : LAST, MIDDLE > 1 ? LAST : 0}};
}

/// Powers of two have builds of their own, with larger radices and no strides to work out. Their
/// threads and radices are the fastest of those timed.
static const Build OWN_BUILDS[] = {
    build_of<1024, 16, 1, 16>(), build_of<576, 32, 1, 16>(),     build_of<544, 32, 1, 32>(),
    build_of<640, 64, 1, 32>(),  build_of<1024, 32, 16, 8>(),    build_of<1024, 32, 16, 16>(),
    build_of<640, 32, 32, 16>(), build_of<640, 64, 32, 16, 2>(), build_of<512, 64, 32, 32, 4>(),
};

static CpTileKernel kernel_of(const Build& build) {
  const CpFft fft = cp_fft_plan(build.radices, build.n_slices);
  const CpFftPass& last = fft.passes[fft.n_passes - 1];
  return {build.function, make_tables,       list_bins, fft, fft.n_slices * last.n_dfts,
          last.radix,     build.max_threads, build.kind};
}

CpTileKernel cp_own_kernel(int size) {
  for (const Build& build : OWN_BUILDS) {
    if (cp_fft_plan(build.radices, build.n_slices).size == size) {
      return kernel_of(build);
    }
  }
  return {};
}

CpTileKernel cp_general_kernel(int size) {
  Build build = build_of<CP_WIDE_THREADS, 0, 0, 0>();
  return cp_fft_factorise(size, build.radices) ? kernel_of(build) : CpTileKernel{};
}

CpTileKernel cp_sliced_kernel(int size) {
  for (Build build : {build_of<512, 64, 0, 0, 8>(), build_of<CP_WIDE_THREADS, 40, 0, 0, 4>()}) {
    const int first = build.radices[0];
    if (size % first == 0 && cp_fft_factorise_part(size / first, build.radices) < INFINITY) {
      return kernel_of(build);
    }
  }
  return {};
}

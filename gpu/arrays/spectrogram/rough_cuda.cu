// The kernel for sizes with a large factor. It pads each frame to a size that has none, and
// interpolates the bins between the points of that finer spectrum, as a non-uniform FFT does. That
// is as precise as Bluestein's algorithm, which takes two complex FFTs for this real one.
//
// The FFT leaves its points in their places. One place of every part then makes a column of
// neighbouring points, with a gap between each two, and a thread makes the bins in a column's gaps.
// The columns and their mirrors cover the whole spectrum, and a bin in a mirror is as large as its
// own mirror, which lies in the column.
#include "gpu/arrays/spectrogram/fetch.cuh"
#include "gpu/arrays/spectrogram/taps.cuh"

#include <algorithm>

enum {
  RADIX = 32, // Of the first pass
  ROWS = (int)(CP_FILLED * RADIX),
  GAPS = RADIX / 2,
  MAX_COLUMNS = 8192,        // No cluster's shared memory holds more
  MARGIN = CP_TAP_PAIRS - 1, // The points that a column needs from the mirror on either side
};

struct alignas(int4) CpColumn {
  int bin;      ///< In the first gap that has one. From half the size on, they are mirrors
  int distance; ///< From the column's first point to that bin, where a gap is the frame's size
  int gaps;     ///< A bit for each that has a bin
  uint16_t place;
  uint16_t mirror; ///< The place of the column whose mirror lies below
};

/// Only ROWS of the first pass's rows hold samples. Their middle becomes sample 0, which changes
/// only the phases.
template <int SLICES>
static __device__ __forceinline__ void first_pass(const CpTileJob& job, CpFrameTile tile,
                                                  float2* frames) {
  const auto load = [&](int frame, int first, int stride, float2* points) {
    float reals[RADIX] = {};
    cp_fetch<ROWS, 0>(job, tile, frame, first, stride, reals);
#pragma unroll
    for (int n = 0; n < RADIX; ++n) {
      points[n] = {reals[(n + ROWS / 2) % RADIX], 0};
    }
  };
  cp_fft_first_pass<RADIX, 0, SLICES>(job.fft.passes[0], load, frames, job.pitch);
}

template <int SLICES>
static __device__ __forceinline__ void gather(const CpFftPass& pass, float2* frame, CpColumn column,
                                              float2* points) {
  const int pitch = cp_fft_part_pitch(cp_stride_of<0>(pass));
  const auto point = [&](int part, int place) {
    const int slice = min(part / (GAPS / SLICES), SLICES - 1);
    return cp_cluster_place<SLICES>(frame, slice)[(part - slice * (GAPS / SLICES)) * pitch + place];
  };
#pragma unroll
  for (int part = 0; part <= GAPS; ++part) {
    points[part] = point(part, column.place);
  }
#pragma unroll
  for (int n = 1; n <= MARGIN; ++n) {
    const float2 below = point(n, column.mirror);
    const float2 above = point(GAPS - n, pass.stride - 1 - column.place);
    points[-n] = {below.x, -below.y};
    points[GAPS + n] = {above.x, -above.y};
  }
}

static __device__ __forceinline__ void measure(const CpTileJob& job, CpColumn column,
                                               const float2* points, float* levels) {
  const int size = job.framing.fft_size;
  const float step = (float)job.fft.size;
  const float per_size = __frcp_rn((float)size);
  float distance = column.distance - 0.5F * size; // From a gap's middle. These sums are exact
#pragma unroll
  for (int gap = 0; gap < GAPS; ++gap, distance -= size) {
    levels[gap] = 0;
    if (column.gaps >> gap & 1) {
      const float2 value = cp_interpolate(points + gap, distance * per_size);
      const int bin = column.bin + __popc(column.gaps & ((1 << gap) - 1));
      const float gain = gap == 0 || gap == GAPS - 1 // Only these can hold the spectrum's ends
                             ? cp_bin_gain(bin, size, job.framing.inner_gain)
                             : job.framing.inner_gain;
      levels[gap] = gain * cp_power(value.x, value.y);
      distance += step;
    }
  }
}

static __device__ __forceinline__ void write_rows(const CpTileJob& job, size_t frame,
                                                  CpColumn column, const float* levels) {
  const int size = job.framing.fft_size;
  const ptrdiff_t row = job.frames.n_frames;
  const ptrdiff_t jump = 2 * column.bin < size ? row : -row;
  float* place = job.frames.levels + frame + min(column.bin, size - column.bin) * row;
#pragma unroll
  for (int gap = 0; gap < GAPS; ++gap) {
    if (column.gaps >> gap & 1) {
      *place = levels[gap];
      place += jump;
    }
  }
}

template <int SLICES>
static __device__ __forceinline__ void last_pass(const CpTileJob& job, CpFrameTile tile,
                                                 float2* frame) {
  const CpFftPass& pass = job.fft.passes[0];
  __syncthreads();
  cp_cluster_sync<SLICES>();
#pragma unroll 1
  for (int number = blockIdx.x % SLICES * blockDim.y + threadIdx.y; number < pass.stride;
       number += SLICES * blockDim.y) {
    const int4 fields = __ldg((const int4*)job.columns + number);
    CpColumn column;
    memcpy(&column, &fields, sizeof column);
    float2 points[MARGIN + GAPS + 1 + MARGIN];
    float levels[GAPS];
    gather<SLICES>(pass, frame, column, points + MARGIN);
    measure(job, column, points + MARGIN, levels);
    cp_hand_on<GAPS>(job, tile, number, levels,
                     [&](size_t own) { write_rows(job, own, column, levels); });
  }
  cp_cluster_sync<SLICES>(); // Before any block gives up its parts
}

template <int SLICES>
static __global__ void __launch_bounds__(CP_WIDE_THREADS)
    make_rough_tile(const __grid_constant__ CpTileJob job) {
  const CpFftPass* const passes = job.fft.passes;
  const CpFrameTile tile = cp_tile_open<0, SLICES>(job);
  float2* const own = cp_tile_frames() + threadIdx.x * job.pitch;
  if (tile.n_frames) {
    first_pass<SLICES>(job, tile, cp_tile_frames());
    cp_prefetch_samples(job, tile);
    cp_prefetch_levels(job);
    for (int i = 1; i < job.fft.n_passes; ++i) {
      cp_with_radix<0>(passes[i].radix,
                       [&](auto radix) { cp_fft_middle_pass<radix, 0, true>(passes[i], own); });
    }
  }
  cp_detour_wait(job);
  if (tile.n_frames) {
    last_pass<SLICES>(job, tile, own);
  }
  cp_detour_turn(job, (float*)cp_tile_frames());
}

/// Bin k lies k * the FFT's size / the frame's size points up. One that falls on a column's first
/// or last point lies in two columns, and goes to the one in the lower half of the spectrum.
static std::vector<CpColumn> list_columns(const CpTileJob* job) {
  const int size = job->framing.fft_size;
  const int n_columns = job->fft.passes[0].stride;
  std::vector<CpColumn> columns(n_columns);
  for (int i = 0; i < n_columns; ++i) {
    columns[i].place = cp_fft_place(&job->fft, i);
    columns[i].mirror = cp_fft_place(&job->fft, (n_columns - i) % n_columns);
  }
  for (int bin = size - 1; bin >= 0; --bin) {
    const int64_t position = (int64_t)bin * job->fft.size;
    const int distance = position % (RADIX * size);
    const bool is_on_an_end = distance % (GAPS * size) == 0;
    if (is_on_an_end ? 2 * bin <= size : distance < GAPS * size) {
      CpColumn& column = columns[position / (RADIX * size)];
      column.bin = bin;
      column.distance = distance;
      column.gaps |= 1 << min(distance / size, GAPS - 1);
    }
  }
  // The threads of a warp then skip much the same gaps. In a cluster they had better read together.
  const bool is_whole = job->fft.n_slices == 1;
  std::stable_sort(columns.begin(), columns.end(), [&](CpColumn a, CpColumn b) {
    return is_whole ? a.distance < b.distance : a.place < b.place;
  });
  return columns;
}

static cudaError_t make_tables(CpTileJob* job) {
  CP_CUDA_TRY(cp_cuda_copy_table(&job->columns, list_columns(job)));
  const double middle = ROWS / 2 * job->fft.passes[0].stride;
  return cp_make_window(job, ROWS, [&](int n) {
    return job->framing.window[n] / cp_bump_transform((n - middle) / job->fft.size);
  });
}

static std::vector<int> list_bins(const CpTileJob* job) {
  std::vector<int> bins;
  for (CpColumn column : list_columns(job)) {
    for (int gap = 0; gap < GAPS; ++gap) {
      const int has_bin = column.gaps >> gap & 1;
      bins.push_back(has_bin ? min(column.bin, job->framing.fft_size - column.bin) : -1);
      column.bin += has_bin;
    }
  }
  return bins;
}

/// Takes the cheapest of the FFTs that are long enough.
template <int SLICES> static CpTileKernel kernel_for(int size) {
  constexpr float OTHER_PASSES = 4; // What the first and the last cost, as so many of those between
  const int shortest = max(howmany(size, ROWS), 2);
  float least = INFINITY;
  CpTileKernel kernel = {};
  for (int length = shortest; length <= min(shortest + shortest / 4, MAX_COLUMNS); ++length) {
    int radices[CP_FFT_MAX_PASSES] = {RADIX};
    const float cost = length * (OTHER_PASSES + cp_fft_factorise_part(length, radices));
    if (cost < least) {
      least = cost;
      kernel = {make_rough_tile<SLICES>,
                make_tables,
                list_bins,
                cp_fft_plan(radices, SLICES),
                length,
                GAPS,
                CP_WIDE_THREADS,
                CP_TILE_ROUGH};
    }
  }
  return kernel;
}

CpTileKernel cp_rough_kernel(int size) {
  return kernel_for<1>(size);
}

CpTileKernel cp_sliced_rough_kernel(int size) {
  return kernel_for<4>(size);
}

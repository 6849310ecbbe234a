// An FFT of frames inside a kernel, for any size whose factors are small.
//
// Each pass splits transforms into shorter ones, in place in shared memory, by a DFT in every
// thread's registers. The first pass splits a frame into a part for each remainder of the bins
// modulo its radix. Real samples make half of those parts mirrors of the others, so they are left
// out. The last pass hands on the bins from its registers, so they are never put in order.
//
// The parts then have nothing to do with each other, so a frame that is too long for one block is
// cut into slices of parts. A cluster of blocks shares its first pass, and each keeps a slice.
//
// A block has a frame for each x of its threads. Neighbouring threads thus share their twiddles,
// use different banks whatever the size, and end up with neighbouring frames of one bin.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_FFT_CUH
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_FFT_CUH

#include "gpu/arrays/spectrogram/cluster.cuh"
#include "gpu/dft.cuh"

#include <sys/param.h>
#include <vector>

enum {
  CP_FFT_MAX_PASSES = 6,
  CP_FFT_MAX_RADIX = 32, ///< Of a kernel that serves every size. More would crowd its registers
  CP_FFT_MAX_FIRST = 50, ///< The same for the first pass, whose points are real
};

/// One of a frame's DFTs in a pass after the first.
typedef struct alignas(int4) {
  int place;    ///< Of its first point
  int index;    ///< Of its twiddles; in the last pass, of its first bin
  int has_twin; ///< Whether its part's mirror was left out
} CpFftDft;

typedef struct {
  int radix, stride, n_dfts;
  const float2* twiddles;
  const CpFftDft* dfts; ///< `n_dfts` for each slice
} CpFftPass;

typedef struct {
  int size, n_passes, n_slices;
  int n_parts; ///< Of a slice
  CpFftPass passes[CP_FFT_MAX_PASSES];
} CpFft;

/// Finds the cheapest radices, at least two, followed by zeros. There may be none.
bool cp_fft_factorise(int size, int radices[CP_FFT_MAX_PASSES]);

/// The same for the passes after the first. Returns their cost, about 1 a pass, or infinity.
float cp_fft_factorise_part(int length, int radices[CP_FFT_MAX_PASSES]);

CpFft cp_fft_plan(const int radices[CP_FFT_MAX_PASSES], int n_slices);

/// Makes its tables.
cudaError_t cp_fft_open(CpFft* fft);
void cp_fft_close(const CpFft* fft);

/// The bins of the last pass's results, DFT after DFT and slice after slice. One that only repeats
/// another is -1.
std::vector<int> cp_fft_list_bins(const CpFft* fft);

/// Where a part's `n`th bin lies, if the last pass too is done in place.
int cp_fft_place(const CpFft* fft, int n);

/// Where a column's entry lies in a table. A warp reads a row at once, and rows are 32 apart.
CP_FORMULA int cp_fft_slot(int row, int column, int n_rows) {
  return (column / CP_WARP * n_rows + row) * CP_WARP + column % CP_WARP;
}

static inline int cp_fft_table_length(int n_rows, int n_columns) {
  return roundup(n_columns, CP_WARP) * n_rows;
}

/// Odd, which spreads the parts over the banks.
CP_FORMULA int cp_fft_part_pitch(int length) {
  return length | 1;
}

/// How many parts a slice has. The part between two slices is in both.
CP_FORMULA constexpr int cp_fft_parts(int first_radix, int n_slices) {
  return first_radix / 2 / n_slices + 1;
}

static __device__ __forceinline__ int cp_thread_in_block() {
  return threadIdx.y * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ int cp_block_threads() {
  return blockDim.x * blockDim.y;
}

/// Hides where a value came from. The compiler then steps from it, where it would work out each
/// address anew or keep dozens of them in registers.
static __device__ __forceinline__ int cp_opaque(int value) {
  asm volatile("" : "+r"(value));
  return value;
}

template <typename T> static __device__ __forceinline__ const T* cp_opaque(const T* pointer) {
  asm volatile("" : "+l"(pointer));
  return pointer;
}

template <int RADIX> struct CpRadix {
  __device__ constexpr operator int() const {
    return RADIX;
  }
};

/// Calls `work` with the radix as a type. One that is KNOWN when compiling needs no choice.
template <int KNOWN, int HIGH = CP_FFT_MAX_RADIX, int LOW = 2, typename Work>
static __device__ __forceinline__ void cp_with_radix(int radix, Work work) {
  if constexpr (KNOWN) {
    work(CpRadix<KNOWN>());
  } else if constexpr (LOW < HIGH) {
    if (radix <= (LOW + HIGH) / 2) {
      cp_with_radix<0, (LOW + HIGH) / 2, LOW>(radix, work);
    } else {
      cp_with_radix<0, HIGH, (LOW + HIGH) / 2 + 1>(radix, work);
    }
  } else {
    work(CpRadix<LOW>());
  }
}

/// A stride too may be KNOWN, or else 0.
template <int KNOWN> static __device__ __forceinline__ int cp_stride_of(const CpFftPass& pass) {
  return KNOWN ? KNOWN : cp_opaque(pass.stride);
}

/// Turns each point by its twiddle. Those of the powers of two are read, and the rest are their
/// products, since the tables of a long FFT do not stay in a processor's cache.
template <int COUNT>
static __device__ __forceinline__ void cp_fft_twiddle(const float2* column, float2* points) {
  float2 twiddles[COUNT];
#pragma unroll
  for (int k = 1; k < COUNT; ++k) {
    const int low = k & -k;
    twiddles[k] =
        k == low ? __ldg(column + k * CP_WARP) : cp_times(twiddles[k - low], twiddles[low]);
    points[k] = cp_times(points[k], twiddles[k]);
  }
}

/// `load(frame, first, stride, points)` fetches RADIX real points. The frames lie `pitch` apart.
template <int RADIX, int STRIDE, int SLICES, typename Load>
static __device__ __forceinline__ void cp_fft_first_pass(const CpFftPass& pass, Load load,
                                                         float2* frames, int pitch) {
  constexpr int PARTS = cp_fft_parts(RADIX, SLICES);
  const int n_columns = STRIDE ? STRIDE : pass.n_dfts;
  const int start = blockIdx.x % SLICES * n_columns / SLICES;
  const unsigned n_dfts = (blockIdx.x % SLICES + 1) * n_columns / SLICES - start;
  cp_cluster_sync<SLICES>(); // A block has no shared memory until it has started
#pragma unroll 1
  for (unsigned i = cp_thread_in_block(); i < blockDim.x * n_dfts; i += cp_block_threads()) {
    const int stride = cp_stride_of<STRIDE>(pass);
    const int first = start + i % n_dfts;
    float2 points[RADIX], bins[RADIX];
    load(i / n_dfts, first, stride, points);
    cp_thread_dft<RADIX, 1, true>(points, bins);
    cp_fft_twiddle<RADIX / 2 + 1>(cp_opaque(pass.twiddles + cp_fft_slot(0, first, RADIX)), bins);
    float2* const own = frames + i / n_dfts * pitch + first;
#pragma unroll
    for (int k = 0; k <= RADIX / 2; ++k) {
#pragma unroll
      for (int slice = 0, part = k; slice < SLICES; ++slice, part -= PARTS - 1) {
        if (part >= 0 && part < PARTS) {
          cp_cluster_place<SLICES>(own, slice)[part * cp_fft_part_pitch(stride)] = bins[k];
        }
      }
    }
  }
  cp_cluster_sync<SLICES>();
}

static __device__ __forceinline__ CpFftDft cp_fft_dft(const CpFftPass& pass, int number) {
  const int4 fields = __ldg((const int4*)pass.dfts + min(number, pass.n_dfts - 1));
  return {fields.x, fields.y, fields.z};
}

/// Waits for the pass before, does this thread's share of a frame's DFTs, and gives each to
/// `take(number, dft, bins)`.
template <int RADIX, int STRIDE, typename Take>
static __device__ __forceinline__ void cp_fft_pass(const CpFftPass& pass, const float2* frame,
                                                   Take take) {
  CpFftDft dft = cp_fft_dft(pass, threadIdx.y); // Arrives while the block waits
  __syncthreads();
#pragma unroll 1
  for (int i = threadIdx.y; i < pass.n_dfts; i += blockDim.y) {
    const int stride = cp_stride_of<STRIDE>(pass);
    float2 points[RADIX], bins[RADIX];
#pragma unroll
    for (int n = 0; n < RADIX; ++n) {
      points[n] = frame[dft.place + n * stride];
    }
    cp_thread_dft<RADIX>(points, bins);
    const CpFftDft next = cp_fft_dft(pass, i + blockDim.y); // Not queued behind the stores
    take(i, dft, bins);
    dft = next;
  }
}

/// One that MAY_BE_LAST leaves the bins in their places.
template <int RADIX, int STRIDE, bool MAY_BE_LAST = false>
static __device__ __forceinline__ void cp_fft_middle_pass(const CpFftPass& pass, float2* frame) {
  cp_fft_pass<RADIX, STRIDE>(pass, frame, [&](int, CpFftDft dft, float2* bins) {
    if (MAY_BE_LAST && pass.stride == 1) {
#pragma unroll
      for (int k = 0; k < RADIX; ++k) {
        frame[dft.place + k] = bins[k];
      }
      return;
    }
    cp_fft_twiddle<RADIX>(pass.twiddles + dft.index, bins);
    const int stride = cp_stride_of<STRIDE>(pass);
    const int back = STRIDE ? -STRIDE : cp_opaque(-stride); // One instruction a step, and not two
    float2* place = frame + dft.place + RADIX * stride;
#pragma unroll
    for (int k = RADIX - 1; k >= 0; --k) { // Backwards, so that no address is kept from the reading
      *(place += back) = bins[k];
    }
  });
}

#endif

// An FFT of frames inside a kernel, for any size whose factors are small.
//
// Each pass splits transforms into shorter ones, in place in shared memory, by a DFT in every
// thread's registers. The first pass splits a frame into a part for each remainder of the bins
// modulo its radix. Real samples make half of those parts mirrors of the others, so they are left
// out. The last pass hands on the bins from its registers, so they are never put in order.
//
// The parts then have nothing to do with each other, so a frame that is too long for one block is
// cut into slices of parts. Each slice's block repeats the first pass, and the part between two.
//
// A block has a frame for each x of its threads. Neighbouring threads thus share their twiddles,
// use different banks whatever the size, and end up with neighbouring frames of one bin.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_FFT_CUH
#define COLLAPARTE_GPU_SPECTROGRAM_FFT_CUH

#include "gpu/dft.cuh"

#include <sys/param.h>

enum {
  CP_FFT_MAX_PASSES = 6,
  CP_FFT_MAX_RADIX = 21, ///< Of a kernel that serves every size. More would crowd its registers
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

/// Finds radices up to CP_FFT_MAX_RADIX, at least two, followed by zeros. There may be none.
bool cp_fft_factorise(int size, int radices[CP_FFT_MAX_PASSES]);

/// An FFT of complex points keeps as many parts as its first radix.
CpFft cp_fft_plan(const int radices[CP_FFT_MAX_PASSES], int n_parts, int n_slices);

/// Makes its tables.
cudaError_t cp_fft_open(CpFft* fft);
void cp_fft_close(const CpFft* fft);

/// The bin of the `k`th result of a last DFT, or -1 if it only repeats another result. The DFTs of
/// all slices are numbered together.
int cp_fft_bin(const CpFft* fft, int number, int k);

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

/// How many parts a slice of a real frame has.
CP_FORMULA constexpr int cp_fft_parts(int first_radix, int n_slices) {
  return first_radix / 2 / n_slices + 1;
}

static __device__ __forceinline__ int cp_thread_in_block() {
  return threadIdx.y * blockDim.x + threadIdx.x;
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
template <int KNOWN, int LOW = 2, int HIGH = CP_FFT_MAX_RADIX, typename Work>
static __device__ __forceinline__ void cp_with_radix(int radix, Work work) {
  if constexpr (KNOWN || LOW == HIGH) {
    work(CpRadix<(KNOWN ? KNOWN : LOW)>());
  } else if (radix <= (LOW + HIGH) / 2) {
    cp_with_radix<0, LOW, (LOW + HIGH) / 2>(radix, work);
  } else {
    cp_with_radix<0, (LOW + HIGH) / 2 + 1, HIGH>(radix, work);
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

/// `load(frame, first, stride, points)` fetches RADIX points, which are real unless all PARTS are
/// kept. The frames lie `pitch` apart.
template <int RADIX, int STRIDE, int PARTS, typename Load>
static __device__ __forceinline__ void cp_fft_first_pass(const CpFftPass& pass, Load load,
                                                         float2* frames, int pitch) {
  const unsigned n_dfts = STRIDE ? STRIDE : pass.n_dfts;
  const int first_part = PARTS <= RADIX / 2 ? blockIdx.y * (PARTS - 1) : 0;
  constexpr int N_BINS = PARTS < RADIX ? RADIX / 2 + 1 : RADIX;
#pragma unroll 1
  for (unsigned i = cp_thread_in_block(); i < blockDim.x * n_dfts; i += blockDim.x * blockDim.y) {
    const int stride = cp_stride_of<STRIDE>(pass);
    const int first = i % n_dfts;
    float2 points[RADIX], bins[RADIX];
    load(i / n_dfts, first, stride, points);
    cp_thread_dft<RADIX, 1, (PARTS < RADIX)>(points, bins);
    cp_fft_twiddle<N_BINS>(cp_opaque(pass.twiddles + cp_fft_slot(0, first, RADIX)), bins);
    float2* const own = frames + i / n_dfts * pitch + first;
#pragma unroll
    for (int k = 0; k < N_BINS; ++k) {
      if (k >= first_part && k < first_part + PARTS) {
        own[(k - first_part) * cp_fft_part_pitch(stride)] = bins[k];
      }
    }
  }
}

static __device__ __forceinline__ CpFftDft cp_fft_dft(const CpFftPass& pass, int number) {
  const int4 fields = __ldg((const int4*)pass.dfts + min(number, pass.n_dfts - 1));
  return {fields.x, fields.y, fields.z};
}

/// Waits for the pass before, does this thread's share of a frame's DFTs, and gives each to
/// `take(number, dft, bins)`. On the way BACK, the twiddles come before the DFT.
template <int RADIX, int STRIDE, bool BACK = false, typename Take>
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
    if (BACK) {
      cp_fft_twiddle<RADIX>(pass.twiddles + dft.index, points);
    }
    cp_thread_dft<RADIX>(points, bins);
    const CpFftDft next = cp_fft_dft(pass, i + blockDim.y); // Not queued behind the stores
    take(i, dft, bins);
    dft = next;
  }
}

template <int RADIX, int STRIDE, bool BACK = false>
static __device__ __forceinline__ void cp_fft_middle_pass(const CpFftPass& pass, float2* frame) {
  cp_fft_pass<RADIX, STRIDE, BACK>(pass, frame, [&](int, CpFftDft dft, float2* bins) {
    const int stride = cp_stride_of<STRIDE>(pass);
    if (!BACK) {
      cp_fft_twiddle<RADIX>(pass.twiddles + dft.index, bins);
    }
    float2* place = frame + dft.place + RADIX * stride;
#pragma unroll
    for (int k = RADIX - 1; k >= 0; --k) { // Backwards, so that no address is kept from the reading
      *(place -= stride) = bins[k];
    }
  });
}

#endif

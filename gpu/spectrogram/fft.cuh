// An FFT of real frames inside a kernel, for any size whose factors are small.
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

#include <type_traits>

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
  int n_passes, n_slices;
  CpFftPass passes[CP_FFT_MAX_PASSES];
} CpFft;

/// Finds radices up to CP_FFT_MAX_RADIX, at least two, followed by zeros. There may be none.
bool cp_fft_factorise(int size, int radices[CP_FFT_MAX_PASSES]);

/// Zero it before opening it.
cudaError_t cp_fft_open(CpFft* fft, const int radices[CP_FFT_MAX_PASSES], int n_slices);
void cp_fft_close(const CpFft* fft);

/// Where a column's entry lies in a table. A warp reads a row at once, and rows are 32 apart.
CP_FORMULA int cp_fft_slot(int row, int column, int n_rows) {
  return (column / CP_WARP * n_rows + row) * CP_WARP + column % CP_WARP;
}

/// Odd, which spreads the parts over the banks.
CP_FORMULA int cp_fft_part_pitch(int length) {
  return length | 1;
}

/// How many parts a slice has.
CP_FORMULA int cp_fft_parts(int first_radix, int n_slices) {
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

/// Calls `work` with the radix as a type. One that is KNOWN when compiling needs no choice.
template <int KNOWN, int LOW = 2, int HIGH = CP_FFT_MAX_RADIX, typename Work>
static __device__ __forceinline__ void cp_with_radix(int radix, Work work) {
  if constexpr (KNOWN || LOW == HIGH) {
    work(std::integral_constant<int, (KNOWN ? KNOWN : LOW)>());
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

/// `load(frame, first, stride, reals)` fetches RADIX samples. The frames lie `pitch` apart.
template <int RADIX, int STRIDE, int SLICES, typename Load>
static __device__ __forceinline__ void cp_fft_first_pass(const CpFftPass& pass, Load load,
                                                         float2* frames, int pitch) {
  const unsigned n_dfts = STRIDE ? STRIDE : pass.n_dfts;
  const int first_part = SLICES > 1 ? blockIdx.y * (RADIX / 2 / SLICES) : 0;
#pragma unroll 1
  for (unsigned i = cp_thread_in_block(); i < blockDim.x * n_dfts; i += blockDim.x * blockDim.y) {
    const int stride = cp_stride_of<STRIDE>(pass);
    const int first = i % n_dfts;
    float reals[RADIX];
    load(i / n_dfts, first, stride, reals);
    float2 points[RADIX], bins[RADIX];
#pragma unroll
    for (int n = 0; n < RADIX; ++n) {
      points[n] = {reals[n], 0};
    }
    cp_thread_dft<RADIX, 1, true>(points, bins);
    const float2* const twiddles = cp_opaque(pass.twiddles + cp_fft_slot(0, first, RADIX));
    float2* const own = frames + i / n_dfts * pitch + first;
#pragma unroll
    for (int k = 0; k <= RADIX / 2; ++k) {
      if (k >= first_part && k < first_part + cp_fft_parts(RADIX, SLICES)) {
        own[(k - first_part) * cp_fft_part_pitch(stride)] =
            k ? cp_times(bins[k], __ldg(twiddles + k * CP_WARP)) : bins[0];
      }
    }
  }
}

static __device__ __forceinline__ CpFftDft cp_fft_dft(const CpFftPass& pass, int number) {
  const int4 fields = __ldg((const int4*)pass.dfts + min(number, pass.n_dfts - 1));
  return {fields.x, fields.y, fields.z};
}

/// The bin of a last DFT's `k`th result, or -1 if it only repeats another result.
static __device__ __forceinline__ int cp_fft_bin(const CpFftPass& pass, int size, int number,
                                                 int k) {
  const CpFftDft dft = cp_fft_dft(pass, number);
  const int bin = dft.index + k * (size / pass.radix);
  return 2 * bin <= size ? bin : dft.has_twin ? size - bin : -1;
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
    take(i, dft, bins);
    if (i + blockDim.y < pass.n_dfts) {
      dft = cp_fft_dft(pass, i + blockDim.y);
    }
  }
}

template <int RADIX, int STRIDE>
static __device__ __forceinline__ void cp_fft_middle_pass(const CpFftPass& pass, float2* frame) {
  cp_fft_pass<RADIX, STRIDE>(pass, frame, [&](int, CpFftDft dft, const float2* bins) {
    const int stride = cp_stride_of<STRIDE>(pass);
    const float2* const twiddles = pass.twiddles + dft.index;
    float2* place = frame + dft.place + RADIX * stride;
#pragma unroll
    for (int k = RADIX - 1; k >= 0; --k) { // Backwards, so that no address is kept from the reading
      *(place -= stride) = k ? cp_times(bins[k], __ldg(twiddles + k * CP_WARP)) : bins[0];
    }
  });
}

#endif

// The first stage of a hop on a GPU: from samples to a spectrum that is ready to be compared.
//
// The DFT is split so that blocks need nothing from each other. A block takes the bins that leave
// one remainder r modulo 128. It folds the window to 128 values, turning sample n by r n / 16384
// of a circle, and their DFT is those bins. Real samples make remainder 128 - r the mirror of r.
#ifndef COLLAPARTE_GPU_REMAS_SPECTRUM_CUDA_CUH
#define COLLAPARTE_GPU_REMAS_SPECTRUM_CUDA_CUH

#include "gpu/dft.cuh"
#include "gpu/remas/hop_cuda.cuh"

enum {
  CP_HOP_THREADS = 1024,
  CP_FOLD = 128,
  CP_FOLD_GROUPS = CP_HOP_THREADS / CP_FOLD,
  CP_FOLD_WARPS = CP_FOLD / CP_WARP,
  CP_THREAD_SAMPLES = (CP_REMAS_WINDOW + CP_HOP_THREADS - 1) / CP_HOP_THREADS,
};

static_assert(CP_FOLD * CP_FOLD == CP_REMAS_FFT, "the DFT is split into equal factors");

typedef struct {
  alignas(float4) float x[CP_REMAS_WIDTH];
  float self_product;
} CpSharedSpectrum;

/// Where a sample of a turn's window lies in the ring.
static __device__ int cp_ring_index(int turn, int sample) {
  const int index = turn % (CP_REMAS_WINDOW / CP_REMAS_HOP) * CP_REMAS_HOP + sample;
  return index < CP_REMAS_WINDOW ? index : index - CP_REMAS_WINDOW;
}

/// e^(-2 pi i steps / circle), for a circle that is a power of two.
static __device__ float2 cp_phasor(int steps, int circle) {
  const int near_zero = ((steps + circle / 2) & (circle - 1)) - circle / 2; // Sines are best there
  float2 phasor;
  __sincosf(near_zero * (-2 * (float)M_PI / circle), &phasor.y, &phasor.x);
  return phasor;
}

/// The DFT of a value in each lane. The lanes get its bins in bit-reversed order. cp_thread_dft()
/// would leave most lanes idle, and cost about 1 us a hop.
static __device__ float2 cp_warp_dft(float2 value) {
  for (int half = CP_WARP / 2; half > 0; half /= 2) {
    const float2 other = {__shfl_xor_sync(~0U, value.x, half), __shfl_xor_sync(~0U, value.y, half)};
    const float2 phasor = cp_phasor(threadIdx.x % half, 2 * half);
    value = threadIdx.x & half ? cp_times({other.x - value.x, other.y - value.y}, phasor)
                               : float2{other.x + value.x, other.y + value.y};
  }
  return value;
}

/// This thread's part of one folded value.
static __device__ float2 cp_fold(const CpRemasHop& hop, int remainder) {
  const int n_old = CP_REMAS_WINDOW - CP_REMAS_HOP;
  float windowed[CP_THREAD_SAMPLES];
  for (int i = 0; i < CP_THREAD_SAMPLES; ++i) {
    const int n = i * CP_HOP_THREADS + threadIdx.x;
    const float sample = n < n_old             ? hop.state->samples[cp_ring_index(hop.turn, n)]
                         : n < CP_REMAS_WINDOW ? hop.samples[n - n_old]
                                               : 0;
    windowed[i] = sample * __ldg(&hop.state->analysis.window[min(n, CP_REMAS_WINDOW - 1)]);
  }
  const float2 step = cp_phasor(remainder * CP_HOP_THREADS, CP_REMAS_FFT);
  float2 sum = {0, 0};
  for (int i = CP_THREAD_SAMPLES - 1; i >= 0; --i) { // Horner's rule
    sum = cp_times(sum, step);
    sum.x += windowed[i];
  }
  return cp_times(sum, cp_phasor(remainder * threadIdx.x, CP_REMAS_FFT));
}

/// Each of four warps finds the powers of every fourth bin of the folded values' DFT.
static __device__ void cp_transform(const float2 parts[CP_FOLD_GROUPS][CP_FOLD], float* powers) {
  const int warp = threadIdx.x / CP_WARP;
  const int lane = threadIdx.x % CP_WARP;
  float2 sum = {0, 0};
  for (int quarter = 0; quarter < CP_FOLD_WARPS; ++quarter) {
    const int index = quarter * CP_WARP + lane;
    float2 value = {0, 0};
    for (int group = 0; group < CP_FOLD_GROUPS; ++group) {
      value = {value.x + parts[group][index].x, value.y + parts[group][index].y};
    }
    value = cp_times(value, cp_phasor(warp * index, CP_FOLD));
    sum = {sum.x + value.x, sum.y + value.y};
  }
  const float2 bin = cp_warp_dft(sum);
  powers[(__brev(lane) >> 27) * CP_FOLD_WARPS + warp] = bin.x * bin.x + bin.y * bin.y;
}

/// Sums the powers of those bins from `first` to `last` that leave the remainder.
static __device__ float cp_band_part(const float* powers, int remainder, int first, int last) {
  float sum = 0;
  for (int i = (first + CP_FOLD - 1 - remainder) / CP_FOLD; i * CP_FOLD + remainder <= last; ++i) {
    sum += powers[i];
  }
  return sum;
}

/// Adds the block's share to the power of each band.
static __device__ void cp_cuda_analyse(const CpRemasHop& hop, double* band_powers) {
  __shared__ float2 parts[CP_FOLD_GROUPS][CP_FOLD];
  __shared__ float powers[CP_FOLD];
  for (int remainder = blockIdx.x; remainder <= CP_FOLD / 2; remainder += gridDim.x) {
    const int band = min(threadIdx.x, CP_REMAS_BANDS - 1);
    const int first = __ldg(&hop.state->analysis.first_bins[band]);
    const int last = __ldg(&hop.state->analysis.last_bins[band]);
    parts[threadIdx.x / CP_FOLD][threadIdx.x % CP_FOLD] = cp_fold(hop, remainder);
    __syncthreads();
    if (threadIdx.x < CP_FOLD) {
      cp_transform(parts, powers);
    }
    __syncthreads();
    if (threadIdx.x < CP_REMAS_BANDS) {
      float power = cp_band_part(powers, remainder, first, last);
      if (remainder % (CP_FOLD / 2)) { // Otherwise it is its own mirror
        power += cp_band_part(powers, remainder, CP_REMAS_FFT - last, CP_REMAS_FFT - first);
      }
      if (power > 0) {
        atomicAdd(&band_powers[band], (double)power);
      }
    }
  }
}

/// The work of one warp.
static __device__ void cp_cuda_scale(const double* band_powers, float beta,
                                     CpSharedSpectrum* spectrum) {
  const int n_bands = CP_REMAS_WIDTH / CP_WARP;
  float x[n_bands];
  float peak = 0;
  for (int i = 0; i < n_bands; ++i) {
    x[i] = sqrtf((float)band_powers[i * CP_WARP + threadIdx.x]);
    peak = cp_max(peak, x[i]);
  }
  peak = cp_warp_max(peak);
  float sizes = 0;
  for (int i = 0; i < n_bands; ++i) {
    x[i] = cp_remas_share(x[i], peak);
    sizes += i * CP_WARP + threadIdx.x < CP_REMAS_BANDS ? cp_remas_size(x[i], beta) : 0;
  }
  const float gain = cp_remas_gain(cp_warp_sum(sizes, CP_WARP), beta);
  float self_product = 0;
  for (int i = 0; i < n_bands; ++i) {
    const int band = i * CP_WARP + threadIdx.x;
    x[i] *= gain;
    spectrum->x[band] = band < CP_REMAS_BANDS ? x[i] : 0;
    self_product += band < CP_REMAS_BANDS ? x[i] * cp_remas_weight(x[i], 1) : 0;
  }
  self_product = beta == 1 ? cp_warp_sum(self_product, CP_WARP) : 0;
  if (threadIdx.x == 0) {
    spectrum->self_product = self_product;
  }
}

#endif

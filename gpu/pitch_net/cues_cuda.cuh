// The kernels from samples to cues, for network_cuda.cu. A block's y is its hop.
#ifndef COLLAPARTE_GPU_PITCH_NET_CUES_CUDA_CUH
#define COLLAPARTE_GPU_PITCH_NET_CUES_CUDA_CUH

#include "gpu/overlap.cuh"
#include "gpu/pitch_net/formulas.h"
#include "gpu/pitch_net/network_cuda.cuh"

#include <cub/block/block_reduce.cuh>
#include <sys/param.h>

enum {
  WINDOW_THREADS = 256,
  LEVEL_THREADS = roundup(CP_NET_BANDS, CP_WARP),
  REGION_FEATURES = (2 * CP_NET_REGION + CP_NET_TAPS - 2) * CP_NET_FEATURES,
  CUE_THREADS = roundup(MAX(+REGION_FEATURES, CP_NET_REGION* CP_NET_CUES), CP_WARP),
};

static __global__ void window_samples(CpCudaNet* net, CpNetSpace* space, const float* incoming) {
  const int i = blockIdx.x * WINDOW_THREADS + threadIdx.x;
  const int offset = (blockIdx.y + 1) * CP_NET_HOP - CP_NET_FFT + i;
  float* const kept = &net->samples[(net->hop * CP_NET_HOP + offset) % CP_SAMPLE_RING];
  const float sample = offset < 0 ? *kept : incoming[offset];
  if (i >= CP_NET_FFT - CP_NET_HOP) {
    *kept = sample;
  }
  for (int window = 0; window < CP_NET_WINDOWS; ++window) {
    space->windowed[blockIdx.y][window][i] = sample * cp_net_window(window, i);
  }
}

// A block takes a window.
static __global__ void find_levels(CpCudaNet* net, CpNetSpace* space) {
  typedef cub::BlockReduce<float, LEVEL_THREADS> Reduce;
  __shared__ Reduce::TempStorage scratch;
  __shared__ float powers[CP_NET_BINS];
  cp_admit_next_kernel();
  const int slot = (net->hop + blockIdx.y) % CP_HOP_RING;
  const int window = blockIdx.x;
  const CpBand triangle = cp_net_band(threadIdx.x, net->tuning);
  cp_await_previous_kernel();
  for (int i = threadIdx.x; i < CP_NET_BINS; i += LEVEL_THREADS) {
    const cufftComplex value = space->spectra[blockIdx.y][window][i];
    powers[i] = cp_power(value.x, value.y);
  }
  __syncthreads();

  float level = CP_NET_LOWEST_FLOOR;
  if (threadIdx.x < CP_NET_BANDS) {
    float power = 0;
    for (int bin = triangle.first_bin; bin < triangle.end_bin; ++bin) {
      power += cp_net_band_weight(triangle, bin) * powers[bin];
    }
    level = net->levels[slot][window][threadIdx.x] = cp_net_level(power);
  }
  const float loudest =
      Reduce(scratch).Reduce(level, [](float a, float b) { return cp_max(a, b); });
  if (threadIdx.x == 0 && window == 1) {
    net->loudest[slot] = loudest;
  }
}

// Each block works the floor out from the start of the launch, which is quicker than waiting.
static __device__ float find_floor(CpCudaNet* net, uint64_t first_hop) {
  float floor = first_hop ? net->floors[(first_hop - 1) % CP_HOP_RING] : CP_NET_LOWEST_FLOOR;
  for (unsigned i = 0; i <= blockIdx.y; ++i) {
    floor = cp_net_floor(floor, net->loudest[((unsigned)first_hop + i) % CP_HOP_RING]);
  }
  if (threadIdx.x == 0 && blockIdx.x == 0) {
    net->floors[(first_hop + blockIdx.y) % CP_HOP_RING] = floor;
  }
  return floor;
}

// A block takes a region. It also clears what later kernels find as maxima.
static __global__ void find_cues(CpCudaNet* net, CpNetSpace* space) {
  __shared__ float features[REGION_FEATURES];
  __shared__ float cues[CP_NET_REGION][CP_NET_CUES];
  cp_admit_next_kernel();
  const int cue = threadIdx.x % CP_NET_CUES;
  const int row = threadIdx.x / CP_NET_CUES;
  const int semitone = blockIdx.x * CP_NET_REGION + row;
  float cue_weights[CP_NET_CUE_INPUTS];
#pragma unroll
  for (int i = 0; i < CP_NET_CUE_INPUTS; ++i) {
    cue_weights[i] = space->weights.cue[i][cue];
  }
  float sum = cp_net_cue_bias(&space->weights, semitone, cue);
  const uint64_t first_hop = net->hop;
  const uint64_t hop = first_hop + blockIdx.y;
  const int band =
      min(2 * CP_NET_REGION * blockIdx.x + threadIdx.x / CP_NET_FEATURES, CP_NET_BANDS - 1);
  const unsigned lag = cp_net_feature_lag(threadIdx.x % CP_NET_FEATURES);
  const int window = cp_net_feature_window(threadIdx.x % CP_NET_FEATURES);
  cp_await_previous_kernel();

  const float now = net->levels[hop % CP_HOP_RING][window][band];
  const float earlier = net->levels[cp_net_earlier_hop(hop, lag) % CP_HOP_RING][window][band];
  const float floor = find_floor(net, first_hop);
  if (threadIdx.x < REGION_FEATURES) {
    features[threadIdx.x] = cp_net_feature(lag, now, earlier, floor);
  }
  __syncthreads();

  if (row < CP_NET_REGION) {
#pragma unroll
    for (int i = 0; i < CP_NET_CUE_INPUTS; ++i) {
      sum += cue_weights[i] * features[2 * row * CP_NET_FEATURES + i];
    }
    cues[row][cue] = 0;
    if (semitone < CP_NET_SEMITONES) {
      space->cues[blockIdx.y][semitone][cue] = cues[row][cue] = cp_max(sum, 0);
    }
  }
  __syncthreads();

  if (row == 0) {
    float total = 0;
    for (int i = 0; i < CP_NET_REGION; ++i) {
      total += cues[i][cue];
    }
    space->regions[blockIdx.y][blockIdx.x][cue] = total / CP_NET_REGION;
  }
  if (blockIdx.x == 0 && threadIdx.x < CP_NET_MESSAGE) {
    space->messages[blockIdx.y][CP_NET_CELLS][threadIdx.x] = 0;
  } else if (blockIdx.x == 0 && threadIdx.x == CP_NET_MESSAGE) {
    net->heard[blockIdx.y].music = 0;
  }
}

#endif

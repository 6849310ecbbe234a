#include "gpu/pitch_net/network_cuda.cuh"

#include "gpu/pitch_net/formulas.h"

#include <cub/block/block_reduce.cuh>

// A block takes a hop, except where memory makes hops follow one another.

enum {
  THREADS = 512,
  PITCH_THREADS = 2 * CP_NET_GATES, // One for each gate's sum over the input or the memory
  PITCH_WARPS = PITCH_THREADS / CP_WARP,
  NOTE_INPUTS = CP_NET_PARTIALS * CP_NET_CHANNELS,
  WARP_INPUTS = NOTE_INPUTS / PITCH_WARPS,
  WARP_OUTPUTS = CP_NET_TUNING / PITCH_WARPS + 1,
};
static_assert(+CP_NET_HIDDEN == +CP_WARP && NOTE_INPUTS % PITCH_WARPS == 0, "a lane is a unit");

static __global__ void window_samples(const CpNetLaunch launch) {
  CpCudaNet* const net = launch.net;
  float* const windowed = launch.windowed + blockIdx.x * CP_NET_WINDOWS * CP_NET_FFT;
#pragma unroll
  for (int i = threadIdx.x; i < CP_NET_FFT; i += THREADS) {
    const int offset = (blockIdx.x + 1) * CP_NET_HOP - CP_NET_FFT + i;
    float* const kept = &net->samples[(net->hop * CP_NET_HOP + offset) % CP_SAMPLE_RING];
    const float sample = offset < 0 ? *kept : launch.incoming[offset];
    if (i >= CP_NET_FFT - CP_NET_HOP) {
      *kept = sample;
    }
    for (int window = 0; window < CP_NET_WINDOWS; ++window) {
      windowed[window * CP_NET_FFT + i] = sample * cp_net_window(window, i);
    }
  }
}

static __global__ void find_levels(const CpNetLaunch launch) {
  typedef cub::BlockReduce<float, THREADS> Reduce;
  __shared__ Reduce::TempStorage scratch;
  __shared__ float powers[CP_NET_WINDOWS * CP_NET_BINS];
  CpCudaNet* const net = launch.net;
  const int slot = (net->hop + blockIdx.x) % CP_HOP_RING;
  const int window = threadIdx.x / CP_NET_BANDS;
  const int band = threadIdx.x % CP_NET_BANDS;
  const CpBand triangle = cp_net_band(band, net->tuning);
  for (int i = threadIdx.x; i < CP_NET_WINDOWS * CP_NET_BINS; i += THREADS) {
    const cufftComplex value = launch.spectra[blockIdx.x * CP_NET_WINDOWS * CP_NET_BINS + i];
    powers[i] = value.x * value.x + value.y * value.y;
  }
  __syncthreads();

  float level = CP_NET_LOWEST_FLOOR;
  if (window < CP_NET_WINDOWS) {
    float power = 0;
    for (int bin = triangle.first_bin; bin < triangle.end_bin; ++bin) {
      power += cp_net_band_weight(triangle, bin) * powers[window * CP_NET_BINS + bin];
    }
    level = net->levels[slot][window][band] = cp_net_level(power);
  }
  const float loudest = Reduce(scratch).Reduce(window == 1 ? level : CP_NET_LOWEST_FLOOR,
                                               [](float a, float b) { return cp_max(a, b); });
  if (threadIdx.x == 0) {
    net->loudest[slot] = loudest;
  }
}

// Each block works the floor out from the start of the launch, which is quicker than waiting.
static __device__ float find_floor(CpCudaNet* net, uint64_t hop) {
  float floor = net->hop ? net->floors[(net->hop - 1) % CP_HOP_RING] : CP_NET_LOWEST_FLOOR;
  for (uint64_t i = net->hop; i <= hop; ++i) {
    floor = cp_net_floor(floor, net->loudest[i % CP_HOP_RING]);
  }
  if (threadIdx.x == 0) {
    net->floors[hop % CP_HOP_RING] = floor;
  }
  return floor;
}

static __global__ void find_cues(const CpNetLaunch launch) {
  enum {
    INPUTS = CP_NET_TAPS * CP_NET_FEATURES
  };
  __shared__ float features[CP_NET_BANDS * CP_NET_FEATURES];
  __shared__ float cues[CP_NET_SEMITONES][CP_NET_CHANNELS];
  __shared__ float totals[CP_NET_CHANNELS];
  CpCudaNet* const net = launch.net;
  const CpNetWeights* const weights = launch.weights;
  const uint64_t hop = net->hop + blockIdx.x;
  const int cue = threadIdx.x % CP_NET_LANES;
  float cue_weights[INPUTS];
  for (int i = 0; i < INPUTS; ++i) {
    cue_weights[i] = weights->cue[i][cue];
  }

  const float floor = find_floor(net, hop);
  const int feature = threadIdx.x % CP_NET_FEATURES;
  const unsigned lag = cp_net_feature_lag(feature);
  const int window = cp_net_feature_window(feature);
  const float* const now = net->levels[hop % CP_HOP_RING][window];
  const float* const earlier = net->levels[cp_net_earlier_hop(hop, lag) % CP_HOP_RING][window];
  for (int i = threadIdx.x; i < CP_NET_BANDS * CP_NET_FEATURES; i += THREADS) {
    const int band = i / CP_NET_FEATURES;
    features[i] = cp_net_feature(lag, now[band], earlier[band], floor);
  }
  __syncthreads();

  for (int semitone = threadIdx.x / CP_NET_LANES;
       semitone < CP_NET_SEMITONES && cue < CP_NET_CHANNELS; semitone += THREADS / CP_NET_LANES) {
    float sum = 0;
    for (int i = 0; i < INPUTS; ++i) {
      sum += cue_weights[i] * features[2 * semitone * CP_NET_FEATURES + i];
    }
    net->cues[blockIdx.x][semitone][cue] = cues[semitone][cue] =
        cp_max(sum + weights->cue_bias[semitone][cue], 0);
  }
  __syncthreads();

  if (threadIdx.x < CP_NET_CHANNELS * CP_WARP) {
    float total = 0;
    for (int semitone = threadIdx.x % CP_WARP; semitone < CP_NET_SEMITONES; semitone += CP_WARP) {
      total += cues[semitone][threadIdx.x / CP_WARP];
    }
    total = cp_warp_sum(total, CP_WARP);
    if (threadIdx.x % CP_WARP == 0) {
      totals[threadIdx.x / CP_WARP] = total;
    }
  }
  __syncthreads();

  if (threadIdx.x < CP_NET_HIDDEN) {
    float context = 0;
    for (int i = 0; i < CP_NET_CHANNELS; ++i) {
      context += totals[i] * weights->context[i][threadIdx.x];
    }
    net->contexts[blockIdx.x][threadIdx.x] = context;
  }
}

// The sum of weights[i] times lane i's value.
template <int COUNT> static __device__ float warp_dot(const float (&weights)[COUNT], float value) {
  float sums[2] = {}; // Two chains, so that neither waits on every product
#pragma unroll
  for (int i = 0; i < COUNT; ++i) {
    sums[i % 2] += weights[i] * __shfl_sync(~0U, value, i);
  }
  return sums[0] + sums[1];
}

// A block takes a pitch. Each thread keeps its weights in registers through all the hops, and
// each warp its own copy of the pitch's memory.
static __global__ void __launch_bounds__(PITCH_THREADS) hear_pitches(const CpNetLaunch launch) {
  __shared__ float shares[PITCH_WARPS][CP_NET_HIDDEN];
  __shared__ float gates[2][3][CP_NET_HIDDEN];
  CpCudaNet* const net = launch.net;
  const CpNetWeights* const weights = launch.weights;
  const int pitch = blockIdx.x;
  const int warp = threadIdx.x / CP_WARP;
  const int unit = threadIdx.x % CP_WARP;
  const int gate = threadIdx.x % CP_NET_GATES;
  const bool on_memory = threadIdx.x >= CP_NET_GATES;

  float note_weights[WARP_INPUTS];
  for (int i = 0; i < WARP_INPUTS; ++i) {
    const int input = warp * WARP_INPUTS + i;
    note_weights[i] = weights->partial[input / CP_NET_CHANNELS][input % CP_NET_CHANNELS][unit];
  }
  float gate_weights[CP_NET_HIDDEN];
  for (int i = 0; i < CP_NET_HIDDEN; ++i) {
    gate_weights[i] = (on_memory ? weights->memory_gate : weights->input_gate)[i][gate];
  }
  const float gate_bias = (on_memory ? weights->memory_gate_bias : weights->input_gate_bias)[gate];
  const float pitch_bias = weights->pitch_bias[pitch][unit];
  const int input = warp * WARP_INPUTS + unit % WARP_INPUTS;
  const int semitone = pitch + cp_net_partial(input / CP_NET_CHANNELS);
  const bool is_heard = semitone >= 0 && semitone < CP_NET_SEMITONES;

  const float* const cues = &net->cues[0][is_heard ? semitone : 0][input % CP_NET_CHANNELS];
  float output_weights[WARP_OUTPUTS];
  for (int i = 0; i < WARP_OUTPUTS; ++i) {
    output_weights[i] = weights->output[unit][warp + i * PITCH_WARPS];
  }
  const float output_bias = weights->output_bias[warp + unit % WARP_OUTPUTS * PITCH_WARPS];

  float memory = net->memory[pitch][unit];
  float next_cue = cues[0];
  float next_context = net->contexts[0][unit];
  for (int hop = 0; hop < launch.n_hops; ++hop) {
    float note = pitch_bias + next_context;
    const float cue = is_heard ? next_cue : 0;
    if (hop + 1 < launch.n_hops) {
      next_cue = cues[(hop + 1) * CP_NET_SEMITONES * CP_NET_CHANNELS];
      next_context = net->contexts[hop + 1][unit];
    }
    shares[warp][unit] = warp_dot(note_weights, cue);
    __syncthreads();
    for (int i = 0; i < PITCH_WARPS; ++i) {
      note += shares[i][unit];
    }
    gates[on_memory][warp % 3][unit] =
        gate_bias + warp_dot(gate_weights, on_memory ? memory : cp_max(note, 0));
    __syncthreads();
    const float in[3] = {gates[0][0][unit], gates[0][1][unit], gates[0][2][unit]};
    const float own[3] = {gates[1][0][unit], gates[1][1][unit], gates[1][2][unit]};
    memory = cp_net_remember(memory, in, own);
    for (int i = 0; i < WARP_OUTPUTS; ++i) {
      const int output = warp + i * PITCH_WARPS;
      const float sum = cp_warp_sum(memory * output_weights[i], CP_WARP);
      if (unit == i && output <= CP_NET_TUNING) {
        net->heard[hop].outputs[output][pitch] = sum + output_bias;
      }
    }
  }
  if (warp == 0) {
    net->memory[pitch][unit] = memory;
  }
}

cudaError_t cp_cuda_net_launch(const CpNetLaunch* launch, cudaStream_t stream) {
  window_samples<<<launch->n_hops, THREADS, 0, stream>>>(*launch);
  if (cufftExecR2C(launch->fft, launch->windowed, launch->spectra) != CUFFT_SUCCESS) {
    return cudaErrorLaunchFailure;
  }
  find_levels<<<launch->n_hops, THREADS, 0, stream>>>(*launch);
  find_cues<<<launch->n_hops, THREADS, 0, stream>>>(*launch);
  hear_pitches<<<CP_NET_PITCHES, PITCH_THREADS, 0, stream>>>(*launch);
  return cudaGetLastError();
}

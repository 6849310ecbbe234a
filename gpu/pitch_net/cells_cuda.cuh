// The kernels from cues to evidence, for network_cuda.cu. A block's x is its cell.
#ifndef COLLAPARTE_GPU_PITCH_NET_CELLS_CUDA_CUH
#define COLLAPARTE_GPU_PITCH_NET_CELLS_CUDA_CUH

#include "gpu/overlap.cuh"
#include "gpu/pitch_net/formulas.h"
#include "gpu/pitch_net/network_cuda.cuh"

#include <sys/param.h>

enum {
  CELL_THREADS = 2 * CP_NET_GATES, // One for each gate's sum over the input or the memory
  GROUP_HOPS = 10,                 // That a block takes, where hops do not depend on each other
};

/// A thread's share of a matrix, kept in registers: some inputs of one output.
template <int N_IN, int N_OUT, int THREADS> struct Slice {
  static constexpr int COUNT = THREADS / N_OUT; // Slices of each output
  static constexpr int LENGTH = roundup(howmany(N_IN, COUNT), 4);
  static constexpr int PADDED = COUNT * LENGTH; // Inputs, of which those past N_IN must be finite
  float weights[LENGTH];
  int index, output;

  __device__ Slice(const float (&matrix)[N_IN][N_OUT], int thread)
      : index(min(thread / N_OUT, COUNT - 1)), output(thread % N_OUT) {
#pragma unroll
    for (int i = 0; i < LENGTH; ++i) {
      weights[i] = index * LENGTH + i < N_IN ? matrix[index * LENGTH + i][output] : 0;
    }
  }

  __device__ float dot(const float* inputs) const {
    const float4* const in = (const float4*)(inputs + index * LENGTH);
    float sums[2] = {}; // Two chains, so that neither waits on every product
#pragma unroll
    for (int i = 0; i < LENGTH; i += 4) {
      const float4 four = in[i / 4];
      sums[0] = fmaf(weights[i], four.x, fmaf(weights[i + 2], four.z, sums[0]));
      sums[1] = fmaf(weights[i + 1], four.y, fmaf(weights[i + 3], four.w, sums[1]));
    }
    return sums[0] + sums[1];
  }
};

template <int COUNT, int N_OUT>
static __device__ float sum_shares(const float (&shares)[COUNT][N_OUT], int output) {
  float sum = 0;
#pragma unroll
  for (int i = 0; i < COUNT; ++i) {
    sum += shares[i][output];
  }
  return sum;
}

/// Numbers that are not negative are in the same order as their bits.
static __device__ void raise_to(float* most, float value) {
  atomicMax((int*)most, __float_as_int(value));
}

static __device__ float note_input(const CpNetSpace* space, int hop, int cell, int input) {
  const int place = input / CP_NET_CUES;
  const int cue = input % CP_NET_CUES;
  if (cell >= CP_NET_PITCHES) {
    return space->regions[hop][place][cue];
  }
  if (place == CP_NET_PARTIALS) {
    return sum_shares(space->regions[hop], cue) / CP_NET_PLACES;
  }
  const int semitone = cell + cp_net_partial(place);
  return semitone >= 0 && semitone < CP_NET_SEMITONES ? space->cues[hop][semitone][cue] : 0;
}

// Lays a whole block's inputs out as matrices for cuBLAS.
static __global__ void gather_note_inputs(CpNetSpace* space) {
#pragma unroll
  for (int i = 0; i < GROUP_HOPS; ++i) {
    const int hop = blockIdx.y * GROUP_HOPS + i;
    space->note_inputs[blockIdx.x][hop][threadIdx.x] =
        note_input(space, hop, blockIdx.x, threadIdx.x);
  }
}

// The same product as cuBLAS does for a whole block. For a few hops, this saves two launches.
static __device__ void sum_notes(const CpNetSpace* space, int n_hops,
                                 float (*sums)[CP_NET_HIDDEN]) {
  typedef Slice<CP_NET_NOTE_INPUTS, CP_NET_HIDDEN, CELL_THREADS> NoteSlice;
  __shared__ __align__(16) float inputs[NoteSlice::PADDED];
  __shared__ float shares[NoteSlice::COUNT][CP_NET_HIDDEN];
  const NoteSlice slice(space->weights.note[cp_net_kind(blockIdx.x)], threadIdx.x);
  cp_await_previous_kernel();
  for (int hop = 0; hop < n_hops; ++hop) {
    for (int i = threadIdx.x; i < NoteSlice::PADDED; i += CELL_THREADS) {
      inputs[i] = i < CP_NET_NOTE_INPUTS ? note_input(space, hop, blockIdx.x, i) : 0;
    }
    __syncthreads();
    shares[slice.index][slice.output] = slice.dot(inputs);
    __syncthreads();
    if (threadIdx.x < CP_NET_HIDDEN) {
      sums[hop][threadIdx.x] = sum_shares(shares, threadIdx.x);
    }
  }
  __syncthreads();
}

// Takes a cell's memory through all the hops, then sends its messages.
template <bool IS_SUMMED>
static __global__ void __launch_bounds__(CELL_THREADS)
    remember(CpCudaNet* net, CpNetSpace* space, int n_hops) {
  __shared__ __align__(16) float notes[CP_BLOCK_HOPS][CP_NET_HIDDEN];
  __shared__ __align__(16) float memories[1 + CP_BLOCK_HOPS][CP_NET_HIDDEN];
  __shared__ float gates[2][3][CP_NET_HIDDEN];
  __shared__ float message_weights[CP_NET_HIDDEN * CP_NET_MESSAGE];
  cp_admit_next_kernel();
  const CpNetWeights* const weights = &space->weights;
  const int cell = blockIdx.x;
  const int kind = cp_net_kind(cell);
  const int unit = threadIdx.x % CP_NET_HIDDEN;
  const int gate = threadIdx.x % CP_NET_GATES;
  const bool on_memory = threadIdx.x >= CP_NET_GATES;
  const Slice<CP_NET_HIDDEN, CP_NET_GATES, CP_NET_GATES> slice(
      (on_memory ? weights->memory_gate : weights->input_gate)[kind], gate);
  const float gate_bias =
      (on_memory ? weights->memory_gate_bias : weights->input_gate_bias)[kind][gate];
  const float note_bias = cp_net_note_bias(weights, cell, unit);
  for (int i = threadIdx.x; i < CP_NET_HIDDEN * CP_NET_MESSAGE; i += CELL_THREADS) {
    message_weights[i] = weights->message[kind][i / CP_NET_MESSAGE][i % CP_NET_MESSAGE];
  }
  float memory = net->memory[cell][unit];
  if (threadIdx.x < CP_NET_HIDDEN) {
    memories[0][unit] = memory;
  }
  if (!IS_SUMMED) {
    sum_notes(space, n_hops, notes);
  }
  for (int hop = threadIdx.x / CP_NET_HIDDEN; hop < n_hops; hop += CELL_THREADS / CP_NET_HIDDEN) {
    notes[hop][unit] =
        cp_max((IS_SUMMED ? space->note_sums[cell] : notes)[hop][unit] + note_bias, 0);
  }
  __syncthreads();

  for (int hop = 0; hop < n_hops; ++hop) {
    gates[on_memory][gate / CP_NET_HIDDEN][unit] =
        gate_bias + slice.dot(on_memory ? memories[hop] : notes[hop]);
    __syncthreads();
    if (threadIdx.x < CP_NET_HIDDEN) {
      const float in[3] = {gates[0][0][unit], gates[0][1][unit], gates[0][2][unit]};
      const float own[3] = {gates[1][0][unit], gates[1][1][unit], gates[1][2][unit]};
      memory = cp_net_remember(memory, in, own);
      space->memories[cell][hop][unit] = memories[hop + 1][unit] = memory;
    }
    __syncthreads();
  }
  if (threadIdx.x < CP_NET_HIDDEN) {
    net->memory[cell][unit] = memory;
  }

  for (int i = threadIdx.x; i < n_hops * CP_NET_MESSAGE; i += CELL_THREADS) {
    const int hop = i / CP_NET_MESSAGE;
    const int word = i % CP_NET_MESSAGE;
    float sum = 0;
#pragma unroll 16
    for (int j = 0; j < CP_NET_HIDDEN; ++j) {
      sum += memories[hop + 1][j] * message_weights[j * CP_NET_MESSAGE + word];
    }
    space->messages[hop][cell][word] = cp_max(sum, 0);
    if (sum > 0 && kind == 0) {
      raise_to(&space->messages[hop][CP_NET_CELLS][word], sum);
    }
  }
}

static __device__ float verdict_input(const CpNetSpace* space, int hop, int pitch, int input) {
  if (input < CP_NET_HIDDEN) {
    return space->memories[pitch][hop][input];
  }
  const int source = (input - CP_NET_HIDDEN) / CP_NET_MESSAGE;
  const int word = (input - CP_NET_HIDDEN) % CP_NET_MESSAGE;
  if (source >= CP_NET_NEIGHBOURS) {
    const int sender = CP_NET_PITCHES + source - CP_NET_NEIGHBOURS;
    return source < CP_NET_SOURCES ? space->messages[hop][sender][word] : 0;
  }
  const int sender = pitch + cp_net_neighbour(source);
  return sender >= 0 && sender < CP_NET_PITCHES ? space->messages[hop][sender][word] : 0;
}

// A block takes a pitch and a group of hops.
static __global__ void __launch_bounds__(CELL_THREADS)
    judge(CpCudaNet* net, CpNetSpace* space, int n_hops) {
  typedef Slice<CP_NET_VERDICT_INPUTS, CP_NET_VERDICT, CELL_THREADS> VerdictSlice;
  __shared__ __align__(16) float inputs[GROUP_HOPS][VerdictSlice::PADDED];
  __shared__ float shares[GROUP_HOPS][VerdictSlice::COUNT][CP_NET_VERDICT];
  __shared__ float verdicts[GROUP_HOPS][CP_NET_VERDICT];
  __shared__ float output_weights[CP_NET_VERDICT][CP_NET_OUTPUTS];
  const CpNetWeights* const weights = &space->weights;
  const int pitch = blockIdx.x;
  const int first = blockIdx.y * GROUP_HOPS;
  const int count = min(n_hops - first, GROUP_HOPS);
  const int output = threadIdx.x % CP_NET_OUTPUTS;
  const VerdictSlice slice(weights->verdict, threadIdx.x);
  const float verdict_bias = weights->verdict_bias[slice.output];
  float sum = weights->output_bias[output];
  for (int i = threadIdx.x; i < CP_NET_VERDICT * CP_NET_OUTPUTS; i += CELL_THREADS) {
    output_weights[i / CP_NET_OUTPUTS][i % CP_NET_OUTPUTS] =
        weights->output[i / CP_NET_OUTPUTS][i % CP_NET_OUTPUTS];
  }
  cp_await_previous_kernel();

  for (int i = threadIdx.x; i < count * VerdictSlice::PADDED; i += CELL_THREADS) {
    const int hop = i / VerdictSlice::PADDED;
    const int input = i % VerdictSlice::PADDED;
    inputs[hop][input] = verdict_input(space, first + hop, pitch, input);
  }
  __syncthreads();
  for (int hop = 0; hop < count; ++hop) {
    shares[hop][slice.index][slice.output] = slice.dot(inputs[hop]);
  }
  __syncthreads();
  for (int hop = slice.index; hop < count; hop += VerdictSlice::COUNT) {
    verdicts[hop][slice.output] = cp_max(sum_shares(shares[hop], slice.output) + verdict_bias, 0);
  }
  __syncthreads();

  static_assert(GROUP_HOPS * CP_NET_OUTPUTS <= CELL_THREADS, "a thread takes an output");
  const int hop = threadIdx.x / CP_NET_OUTPUTS;
  if (hop < count) {
    for (int unit = 0; unit < CP_NET_VERDICT; ++unit) {
      sum += verdicts[hop][unit] * output_weights[unit][output];
    }
    if (output <= CP_NET_TUNING) {
      net->heard[first + hop].outputs[output][pitch] = sum;
    } else if (output == CP_NET_MUSIC) {
      raise_to(&net->heard[first + hop].music, cp_sigmoid(sum));
    }
  }
}

#endif

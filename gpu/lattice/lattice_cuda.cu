#include "gpu/lattice/lattice_cuda.cuh"

#include "gpu/tracker/discount_cuda.cuh"

#include <cub/block/block_reduce.cuh>

// A single hop spreads its rows over many blocks, and the last to finish reports. Several hops must
// wait for each other's reports, so one block takes them all, unless the score is too long for it.

enum {
  THREADS = 512,
  SPAN = 16 * THREADS, // Rows that a block takes at a time
};

typedef struct {
  CpEvidence evidence;

  float chances[CP_EVIDENCE_COLUMNS][CP_PADDED_PITCHES];
  float energies[CP_EVIDENCE_COLUMNS];
  CpBelief belief;
  uint16_t alive[SPAN]; // Rows, counted from the span's first
  int n_alive;
  bool is_last;
} Shared;

/// What a hop's rows are worked out from, and into.
typedef struct {
  CpLattice lattice;
  CpLatticeHop hop;
  const CpEvidence* evidence;
  const CpFlow* before;
  CpFlow* after;
} Step;

static __device__ void weigh_evidence(const CpPitchEvidence* pitches, Shared* shared) {
  CpEvidence* const evidence = &shared->evidence;
  if (pitches && threadIdx.x < CP_NET_PITCHES) {
    float own[CP_EVIDENCE_COLUMNS];
    cp_pitch_chances(pitches, threadIdx.x, own);
    for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
      shared->chances[column][CP_PITCH_PAD + threadIdx.x] = own[column];
    }
    evidence->sounding[CP_PITCH_PAD + threadIdx.x] = own[CP_SOUNDING];
    evidence->detuning[CP_PITCH_PAD + threadIdx.x] = pitches->outputs[CP_NET_TUNING][threadIdx.x];
  }
  __syncthreads();
  const int column = threadIdx.x / CP_WARP;
  if (pitches && column < CP_EVIDENCE_COLUMNS) {
    float total = 0;
    for (int pitch = threadIdx.x % CP_WARP; pitch < CP_NET_PITCHES; pitch += CP_WARP) {
      total += shared->chances[column][CP_PITCH_PAD + pitch];
    }
    total = cp_warp_sum(total, CP_WARP);
    float energy = 0;
    for (int pitch = threadIdx.x % CP_WARP; pitch < CP_NET_PITCHES; pitch += CP_WARP) {
      const float chance =
          cp_tuning_lean(&shared->belief.tuning, &shared->chances[column][CP_PITCH_PAD + pitch]);
      evidence->of[pitch][column] = cp_pitch_evidence(column, chance, total);
      energy += cp_evidence_energy(evidence->of[pitch][column]);
    }
    energy = cp_warp_sum(energy, CP_WARP);
    if (threadIdx.x % CP_WARP == 0) {
      shared->energies[column] = energy;
    }
  }
  __syncthreads();
}

static __device__ bool is_alive(const Step* step, int index) {
  return cp_row_is_alive(&step->hop, step->lattice.row_masses[index],
                         cp_row_entry(&step->lattice, &step->hop, step->before, index),
                         cp_jump(&step->lattice, &step->hop, step->evidence, index));
}

// A thread to a cell. Whole warps call this; a half with nothing to do has `is_real` false.
static __device__ void step_row(const Step* step, int index, bool is_real) {
  const CpLattice* const lattice = &step->lattice;
  const int i = threadIdx.x % CP_ROW_CELLS;
  const CpLatticeEvent event = lattice->events[index];
  CpRow* const row = &lattice->rows[index];
  CpCell cell = cp_cell_load(row, i);
  cell.mass = lattice->row_masses[index] > 0 ? cell.mass : 0;
  const CpCell newcomer =
      cp_cell_enter(&step->hop, cp_row_entry(lattice, &step->hop, step->before, index),
                    cp_jump(lattice, &step->hop, step->evidence, index));

  int32_t weakest = cp_cell_key(cell.mass, i);
  for (int distance = CP_ROW_CELLS / 2; distance > 0; distance /= 2) {
    weakest = min(weakest, __shfl_xor_sync(~0U, weakest, distance));
  }
  if (weakest % CP_ROW_CELLS == i && newcomer.mass > cell.mass) {
    cell = newcomer;
  }

  const float attack = cp_match_attack(&event, step->evidence, cp_net_class_of(cell.age_hops + 1));
  const float common = cp_row_evidence(&step->hop, &event, step->evidence, index);
  float mass;
  const CpFlow flow = cp_cell_step(&cell, &step->hop, event.written_hops, attack, common, &mass);
  const CpFlow outflow = {cp_warp_sum(flow.mass, CP_ROW_CELLS),
                          cp_warp_sum(flow.first, CP_ROW_CELLS),
                          cp_warp_sum(flow.second, CP_ROW_CELLS)};
  mass = cp_warp_sum(mass, CP_ROW_CELLS);
  __syncwarp(); // Every cell has read the old mass
  if (is_real) {
    cp_cell_store(row, i, cell);
    if (i == 0) {
      lattice->row_masses[index] = mass;
      step->after[index] = outflow;
    }
  }
}

// Returns this thread's part of the tally. Rows are listed in any order, but summed in a fixed one.
static __device__ CpTally step_span(const Step* step, int first, int end, Shared* shared) {
  unsigned mine = 0; // A bit for each of this thread's rows that is alive
#pragma unroll 4
  for (int index = first + threadIdx.x; index < end; index += THREADS) {
    mine |= is_alive(step, index) << (index - first) / THREADS;
  }
  for (int index = first + threadIdx.x; index < end; index += THREADS) {
    if (mine >> (index - first) / THREADS & 1) {
      shared->alive[atomicAdd(&shared->n_alive, 1)] = index - first;
    } else {
      step->lattice.row_masses[index] = 0;
      step->after[index] = {};
    }
  }
  __syncthreads();
  const int count = shared->n_alive;
  for (int i = threadIdx.x / CP_ROW_CELLS; i / 2 * 2 < count; i += THREADS / CP_ROW_CELLS) {
    step_row(step, first + shared->alive[min(i, count - 1)], i < count);
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    shared->n_alive = 0;
  }
  CpTally tally = {};
  for (; mine; mine &= mine - 1) {
    const int index = first + (__ffs(mine) - 1) * THREADS + threadIdx.x;
    const float mass = step->lattice.row_masses[index];
    tally = cp_tally_add(tally, cp_tally_row(index, mass));
  }
  return tally;
}

static __device__ CpTally step_rows(const Step* step, Shared* shared) {
  const int share = (step->lattice.n_events + gridDim.x - 1) / gridDim.x;
  const int end = min((int)(blockIdx.x + 1) * share, step->lattice.n_events);
  CpTally tally = {};
  for (int first = blockIdx.x * share; first < end; first += SPAN) {
    tally = cp_tally_add(tally, step_span(step, first, min(first + SPAN, end), shared));
    if (first + SPAN < end) {
      __syncthreads();
    }
  }
  return tally;
}

// One thread reports, and would wait for each of its loads in turn. The others fetch them at once.
static __device__ void fetch_passage(const CpLattice* lattice, int place) {
  const int index = place - CP_PASSAGE_EVENTS + threadIdx.x / CP_ROW_CELLS;
  if (index >= 0 && index < lattice->n_events) {
    const int cell = threadIdx.x % CP_ROW_CELLS;
    const CpRow* const row = &lattice->rows[index];
    const float* const wanted[] = {&lattice->row_masses[index],
                                   &lattice->events[index].written_hops, &row->mass[cell],
                                   &row->age_hops[cell], &row->stretch_mean[cell]};
    for (const float* address : wanted) {
      asm volatile("prefetch.global.L1 [%0];" : : "l"(__cvta_generic_to_global(address)));
    }
  }
}

// Thread 0 gets the sum.
static __device__ CpTally sum_tallies(CpTally tally) {
  typedef cub::BlockReduce<CpTally, THREADS> Reduce;
  __shared__ Reduce::TempStorage scratch;
  return Reduce(scratch).Reduce(tally, [](CpTally a, CpTally b) { return cp_tally_add(a, b); });
}

// Returns whether this block is the last to finish, and so has the whole tally.
static __device__ bool meet_other_blocks(CpCudaLattice* state, CpTally* tally, Shared* shared) {
  if (threadIdx.x == 0) {
    state->tallies[blockIdx.x] = *tally;
    __threadfence();
    shared->is_last = atomicInc(&state->blocks_done, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (shared->is_last) {
    fetch_passage(&state->shared, shared->belief.place);
    *tally = sum_tallies(threadIdx.x < gridDim.x ? state->tallies[threadIdx.x] : CpTally{});
  }
  return shared->is_last;
}

template <bool IS_ACCOMPANIED>
static __global__ void __launch_bounds__(THREADS)
    step_lattice(const CpLatticeLaunch launch, int first_hop, int end_hop) {
  __shared__ Shared shared;
  __shared__ CpCudaDiscount discount;
  CpCudaLattice* const state = launch.lattice;
  CpCudaNet* const net = launch.net;
  const CpLattice lattice = state->shared;
  unsigned steps = state->steps;
  for (int i = threadIdx.x; i < offsetof(Shared, belief) / sizeof(float); i += THREADS) {
    ((float*)&shared)[i] = 0;
  }
  if (threadIdx.x == 0) {
    shared.belief = state->belief;
    shared.n_alive = 0;
  }
  if (IS_ACCOMPANIED) {
    cp_block_copy(&discount.echo, launch.echo);
  }
  __syncthreads();

  for (int hop = first_hop; hop < end_hop; ++hop, ++steps) {
    const CpPitchEvidence* pitches = net ? &net->heard[hop] : NULL;
    if (IS_ACCOMPANIED) {
      pitches = cp_cuda_discount(&discount, pitches, &launch.sent[hop], &shared.belief);
    }
    weigh_evidence(pitches, &shared);
    const Step step = {lattice, cp_hop_begin(&shared.belief, shared.energies), &shared.evidence,
                       state->outflows + steps % 2 * lattice.n_events,
                       state->outflows + (steps + 1) % 2 * lattice.n_events};
    CpTally tally = step_rows(&step, &shared);
    if (gridDim.x == 1) {
      fetch_passage(&lattice, step.hop.place);
    }
    tally = sum_tallies(tally);
    if (gridDim.x > 1 && !meet_other_blocks(state, &tally, &shared)) {
      return;
    }
    if (threadIdx.x == 0) {
      CpBelief belief = shared.belief;
      cp_hop_end(&belief, &lattice, &step.hop, &shared.evidence, tally);
      if (IS_ACCOMPANIED) {
        cp_discount_doubt(&belief, shared.belief.doubt, &discount.sent);
      }
      launch.beliefs[hop] = shared.belief = belief;
    }
    __syncthreads();
  }

  if (IS_ACCOMPANIED) {
    cp_block_copy(launch.echo, &discount.echo);
  }
  if (threadIdx.x == 0) {
    __threadfence_system();
    *launch.progress = state->steps = steps;
    state->belief = shared.belief;
    if (net) {
      net->hop += end_hop - first_hop;
      net->tuning = state->tuning + shared.belief.tuning.semitones;
    }
  }
}

cudaError_t cp_cuda_lattice_launch(const CpLatticeLaunch* launch, cudaStream_t stream) {
  static_assert(+CP_MAX_LATTICE_BLOCKS <= +THREADS, "a thread for each block's tally");
  const auto kernel = launch->sent ? step_lattice<true> : step_lattice<false>;
  if (launch->n_hops > 1 && launch->n_events <= SPAN) {
    kernel<<<1, THREADS, 0, stream>>>(*launch, 0, launch->n_hops);
  } else {
    const int blocks = min((launch->n_events + THREADS - 1) / THREADS, CP_MAX_LATTICE_BLOCKS);
    for (int hop = 0; hop < launch->n_hops; ++hop) {
      kernel<<<blocks, THREADS, 0, stream>>>(*launch, hop, hop + 1);
    }
  }
  return cudaGetLastError();
}

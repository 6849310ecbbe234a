#include "gpu/lattice/lattice_cuda.cuh"

#include <cub/block/block_reduce.cuh>

// A single hop spreads its rows over many blocks, and the last to finish reports. Several hops must
// wait for each other's reports, so one block takes them all, unless the score is too long for it.

enum {
  THREADS = 512,
  MAX_EVENTS_FOR_ONE_BLOCK = 16 * THREADS,
};

/// A row that is alive in this hop.
typedef struct {
  CpCell newcomer;
  int index;
  bool was_alive;
} Task;

typedef struct {
  CpEvidence evidence;
  float energies[CP_EVIDENCE_COLUMNS];
  CpBelief belief;
  CpHop hop;
  Task tasks[THREADS];
  int n_tasks;
  bool is_last;
} Shared;

static __device__ void weigh_evidence(const CpHeard* heard, Shared* shared) {
  CpEvidence* const evidence = &shared->evidence;
  if (heard && threadIdx.x < CP_EAR_PITCHES) {
    cp_pitch_chances(heard, threadIdx.x, evidence->of[threadIdx.x]);
    evidence->detuning[threadIdx.x] = heard->outputs[CP_EAR_TUNING][threadIdx.x];
  }
  __syncthreads();
  const int column = threadIdx.x / CP_WARP;
  if (heard && column < CP_EVIDENCE_COLUMNS) {
    float total = 0;
    for (int pitch = threadIdx.x % CP_WARP; pitch < CP_EAR_PITCHES; pitch += CP_WARP) {
      total += evidence->of[pitch][column];
    }
    total = cp_warp_sum(total, CP_WARP);
    float energy = 0;
    for (int pitch = threadIdx.x % CP_WARP; pitch < CP_EAR_PITCHES; pitch += CP_WARP) {
      float* const value = &evidence->of[pitch][column];
      energy += cp_evidence_energy(*value = cp_pitch_evidence(column, *value, total));
    }
    energy = cp_warp_sum(energy, CP_WARP);
    if (threadIdx.x % CP_WARP == 0) {
      shared->energies[column] = energy;
    }
  }
  __syncthreads();
}

// A thread to a row: lists the row if it is alive, and empties it if not.
static __device__ void list_row(const CpLattice* lattice, const CpFlow* before, CpFlow* after,
                                int index, Shared* shared) {
  const CpHop* const hop = &shared->hop;
  const float mass = lattice->row_masses[index];
  const CpFlow entry = cp_row_entry(lattice, hop, before, index);
  const CpJump jump = cp_jump(lattice, hop, &shared->evidence, index);
  if (cp_row_is_alive(hop, mass, entry, jump)) {
    shared->tasks[atomicAdd(&shared->n_tasks, 1)] = {cp_cell_enter(hop, entry, jump), index,
                                                     mass > 0};
  } else {
    lattice->row_masses[index] = 0;
    after[index] = {};
  }
}

// A thread to a cell. Whole warps call this; a half with nothing to do has `is_real` false.
static __device__ void step_row(const CpLattice* lattice, CpFlow* outflows, const Task* task,
                                bool is_real, const Shared* shared) {
  const int i = threadIdx.x % CP_ROW_CELLS;
  const CpEvent event = lattice->events[task->index];
  CpRow* const row = &lattice->rows[task->index];
  CpCell cell = is_real ? cp_cell_load(row, i) : CpCell{};
  cell.mass = task->was_alive ? cell.mass : 0;

  int32_t weakest = cp_cell_key(cell.mass, i);
  for (int distance = CP_ROW_CELLS / 2; distance > 0; distance /= 2) {
    weakest = min(weakest, __shfl_xor_sync(~0U, weakest, distance));
  }
  if (weakest % CP_ROW_CELLS == i && task->newcomer.mass > cell.mass) {
    cell = task->newcomer;
  }

  const float attack =
      cp_match_attack(&event, &shared->evidence, cp_ear_class_of(cell.age_hops + 1));
  const float common = cp_row_evidence(&shared->hop, &event, &shared->evidence, task->index);
  float mass;
  const CpFlow flow = cp_cell_step(&cell, &shared->hop, event.written_hops, attack, common, &mass);
  const CpFlow outflow = {cp_warp_sum(flow.mass, CP_ROW_CELLS),
                          cp_warp_sum(flow.first, CP_ROW_CELLS),
                          cp_warp_sum(flow.second, CP_ROW_CELLS)};
  mass = cp_warp_sum(mass, CP_ROW_CELLS);
  if (is_real) {
    cp_cell_store(row, i, cell);
    if (i == 0) {
      lattice->row_masses[task->index] = mass;
      outflows[task->index] = outflow;
    }
  }
}

// Returns this thread's part of the tally. Tasks come in any order, but sums are in a fixed one.
static __device__ CpTally step_rows(const CpLattice* lattice, const CpFlow* before, CpFlow* after,
                                    Shared* shared) {
  CpTally tally = {};
  for (int first = blockIdx.x * THREADS; first < lattice->n_events; first += gridDim.x * THREADS) {
    const int index = first + threadIdx.x;
    if (index < lattice->n_events) {
      list_row(lattice, before, after, index, shared);
    }
    __syncthreads();
    const int n_tasks = shared->n_tasks;
    for (int task = threadIdx.x / CP_ROW_CELLS; task / 2 * 2 < n_tasks;
         task += THREADS / CP_ROW_CELLS) {
      step_row(lattice, after, &shared->tasks[min(task, n_tasks - 1)], task < n_tasks, shared);
    }
    __syncthreads();
    if (n_tasks > 0) {
      const float mass = index < lattice->n_events ? lattice->row_masses[index] : 0;
      tally = cp_tally_add(tally, {mass, mass, mass > 0 ? index : 0});
      if (threadIdx.x == 0) {
        shared->n_tasks = 0;
      }
      __syncthreads();
    }
  }
  return tally;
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
    *tally = sum_tallies(threadIdx.x < gridDim.x ? state->tallies[threadIdx.x] : CpTally{});
  }
  return shared->is_last;
}

static __global__ void __launch_bounds__(THREADS)
    step_lattice(const CpLatticeLaunch launch, int first_hop, int end_hop) {
  __shared__ Shared shared;
  CpCudaLattice* const state = launch.lattice;
  CpCudaEar* const ear = launch.ear;
  const CpLattice lattice = state->shared;
  unsigned steps = state->steps;
  for (int i = threadIdx.x; i < offsetof(Shared, belief) / sizeof(float); i += THREADS) {
    ((float*)&shared)[i] = 0;
  }
  if (threadIdx.x == 0) {
    shared.belief = state->belief;
    shared.n_tasks = 0;
  }
  __syncthreads();

  for (int hop = first_hop; hop < end_hop; ++hop, ++steps) {
    weigh_evidence(ear ? &ear->heard[hop] : NULL, &shared);
    if (threadIdx.x == 0) {
      shared.hop = cp_hop_begin(&shared.belief, shared.energies);
    }
    __syncthreads();
    const CpFlow* const before = state->outflows + steps % 2 * lattice.n_events;
    CpFlow* const after = state->outflows + (steps + 1) % 2 * lattice.n_events;
    CpTally tally = sum_tallies(step_rows(&lattice, before, after, &shared));
    if (gridDim.x > 1 && !meet_other_blocks(state, &tally, &shared)) {
      return;
    }
    if (threadIdx.x == 0) {
      CpBelief belief = shared.belief;
      cp_hop_end(&belief, &lattice, &shared.hop, &shared.evidence, tally);
      launch.beliefs[hop] = shared.belief = belief;
    }
    __syncthreads();
  }

  if (threadIdx.x == 0) {
    __threadfence_system();
    *launch.progress = state->steps = steps;
    state->belief = shared.belief;
    if (ear) {
      ear->hop += end_hop - first_hop;
      ear->tuning = state->tuning + shared.belief.tuning.semitones;
    }
  }
}

cudaError_t cp_cuda_lattice_launch(const CpLatticeLaunch* launch, cudaStream_t stream) {
  static_assert(+CP_MAX_LATTICE_BLOCKS <= +THREADS, "a thread for each block's tally");
  if (launch->n_hops > 1 && launch->n_events <= MAX_EVENTS_FOR_ONE_BLOCK) {
    step_lattice<<<1, THREADS, 0, stream>>>(*launch, 0, launch->n_hops);
  } else {
    const int blocks = min((launch->n_events + THREADS - 1) / THREADS, CP_MAX_LATTICE_BLOCKS);
    for (int hop = 0; hop < launch->n_hops; ++hop) {
      step_lattice<<<blocks, THREADS, 0, stream>>>(*launch, hop, hop + 1);
    }
  }
  return cudaGetLastError();
}

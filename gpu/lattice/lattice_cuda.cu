#include "gpu/lattice/lattice_cuda.cuh"

#include "gpu/lattice/evidence_cuda.cuh"
#include "gpu/tracker/discount_cuda.cuh"

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

// A single hop spreads its rows over many blocks, and the last to finish reports. Several hops must
// wait for each other's reports, so one block takes them all, unless the score is too long for it.

enum {
  THREADS = 512,
  SPAN = CP_WARP * THREADS, // Rows that a block takes at a time: a word of bits for each thread
  LIST = 2048,
};

typedef struct {
  CpCudaEvidence weighed;
  CpBelief belief;
  uint32_t reached[THREADS], alive[THREADS]; // Of the span
  uint16_t list[LIST];                       // Reached rows, counted from the span's first
  bool is_last;
} Shared;

/// What a hop's rows are worked out from, and into.
typedef struct {
  CpLattice lattice; // With the sums after the hop
  CpLatticeHop hop;
  const CpRowSum* before;
  const uint32_t* alive_before;
  uint32_t* alive_after;
} Step;

// A thread to a cell. Whole warps call this; a half with nothing to do has `is_real` false.
static __device__ CpRowSum step_row(const Step* step, const CpEvidence* evidence, int index,
                                    bool is_real) {
  const CpLattice* const lattice = &step->lattice;
  const int i = threadIdx.x % CP_ROW_CELLS;
  CpRow* const row = &lattice->rows[index];
  CpCell cell = is_real ? cp_cell_load(row, i) : CpCell{};
  const CpRowStart start = cp_row_begin(&step->hop, &step->before[index],
                                        cp_row_inflow(lattice, &step->hop, step->before, index),
                                        cp_row_jump(lattice, &step->hop, evidence, index));
  cell.mass = start.is_new ? 0 : cell.mass;
  int32_t weakest = cp_cell_rank(cell.mass, i);
  for (int distance = CP_ROW_CELLS / 2; distance > 0; distance /= 2) {
    weakest = min(weakest, __shfl_xor_sync(~0U, weakest, distance));
  }
  if (weakest % CP_ROW_CELLS == i && start.newcomer.mass > cell.mass) {
    cell = start.newcomer;
  }

  CpFlow flow = {};
  float mass = 0;
  if (is_real && start.is_alive) {
    const CpLatticeEvent* const event = &lattice->events[cp_event_of(lattice, index, start.key)];
    const CpMatch match = cp_match(event, evidence, start.offset);
    flow = cp_cell_step(&cell, &step->hop, cp_row_terms(&step->hop, event, &match), &match, &mass);
    cp_cell_store(row, i, cell);
  }
  const CpFlow outflow = {
      cp_warp_sum(flow.mass, CP_ROW_CELLS), cp_warp_sum(flow.first, CP_ROW_CELLS),
      cp_warp_sum(flow.second, CP_ROW_CELLS), cp_warp_sum(flow.offset, CP_ROW_CELLS)};
  const float offsets = cp_warp_sum(mass * cell.offset, CP_ROW_CELLS);
  return cp_row_sum(&start, outflow, cp_warp_sum(mass, CP_ROW_CELLS), offsets);
}

static __device__ void set_bit(uint32_t* words, int index) {
  atomicOr(&words[index / CP_WARP], 1U << index % CP_WARP);
}

// Marks the rows of a span that may be alive after this hop, and those whose sums of two hops ago
// must be cleared.
static __device__ void reach_rows(const Step* step, int first, int end, Shared* shared) {
  const int word = first / CP_WARP + threadIdx.x;
  uint32_t reached = 0;
  if (word * CP_WARP < end) {
    const uint32_t earlier = word ? step->alive_before[word - 1] : 0;
    reached = step->alive_after[word];
    for (int ahead = 0; ahead <= CP_MAX_STEP; ++ahead) {
      reached |= __funnelshift_l(earlier, step->alive_before[word], ahead);
    }
    reached &= ~0U >> max((word + 1) * CP_WARP - end, 0);
  }
  shared->reached[threadIdx.x] = reached;
  shared->alive[threadIdx.x] = 0;
  __syncthreads();
  for (int n = threadIdx.x; n < cp_entrance_count(&step->hop); n += THREADS) {
    const int row = cp_entrance_row(&step->lattice, &step->hop, n);
    if (row >= first && row < end) {
      set_bit(shared->reached, row - first);
    }
  }
  for (int row = first + threadIdx.x; step->hop.jump_mass > 0 && row < end; row += THREADS) {
    if (cp_row_jump(&step->lattice, &step->hop, &shared->weighed.evidence, row).mass > 0) {
      set_bit(shared->reached, row - first);
    }
  }
  __syncthreads();
}

// Returns this thread's part of the tally.
static __device__ CpTally step_list(const Step* step, int first, int count, Shared* shared) {
  CpTally tally = {};
  for (int i = threadIdx.x / CP_ROW_CELLS; i / 2 * 2 < count; i += THREADS / CP_ROW_CELLS) {
    const int row = first + shared->list[min(i, count - 1)];
    const CpRowSum sum = step_row(step, &shared->weighed.evidence, row, i < count);
    if (i < count && threadIdx.x % CP_ROW_CELLS == 0) {
      step->lattice.sums[row] = sum;
      if (sum.mass > 0) {
        set_bit(shared->alive, row - first);
        tally = cp_tally_add(tally, cp_tally_row(&step->lattice, &shared->belief, row, &sum));
      }
    }
  }
  return tally;
}

// Rows are listed in order, so that the sums come out the same in every run.
static __device__ CpTally step_span(const Step* step, int first, int end, Shared* shared) {
  typedef cub::BlockScan<int, THREADS, cub::BLOCK_SCAN_WARP_SCANS> Scan;
  __shared__ Scan::TempStorage scratch;
  reach_rows(step, first, end, shared);
  uint32_t mine = shared->reached[threadIdx.x];
  int rank;
  int count;
  Scan(scratch).ExclusiveSum(__popc(mine), rank, count);
  CpTally tally = {};
  for (int listed = 0; listed < count; listed += LIST) {
    for (; mine && rank < listed + LIST; mine &= mine - 1) {
      shared->list[rank++ - listed] = threadIdx.x * CP_WARP + __ffs(mine) - 1;
    }
    __syncthreads();
    tally = cp_tally_add(tally, step_list(step, first, min(count - listed, LIST), shared));
    __syncthreads();
  }
  if (first + threadIdx.x * CP_WARP < end) {
    step->alive_after[first / CP_WARP + threadIdx.x] = shared->alive[threadIdx.x];
  }
  return tally;
}

static __device__ CpTally step_rows(const Step* step, Shared* shared) {
  const int n_rows = step->lattice.n_rows;
  const int share = (cp_cuda_lattice_words(n_rows) + gridDim.x - 1) / gridDim.x * CP_WARP;
  const int end = min((int)(blockIdx.x + 1) * share, n_rows);
  CpTally tally = {};
  for (int first = blockIdx.x * share; first < end; first += SPAN) {
    tally = cp_tally_add(tally, step_span(step, first, min(first + SPAN, end), shared));
  }
  return tally;
}

// One thread reports, and would wait for each of its loads in turn. The others fetch them at once.
static __device__ void fetch_passage(const CpLattice* lattice, const CpBelief* belief) {
  const int event = belief->place - CP_PASSAGE_EVENTS + threadIdx.x / CP_ROW_CELLS;
  if (event >= 0 && event < lattice->n_events) {
    const int index = cp_row_of(lattice, event, belief->key);
    const int cell = threadIdx.x % CP_ROW_CELLS;
    const CpRow* const row = &lattice->rows[index];
    const void* const wanted[] = {&lattice->sums[index],
                                  (const float*)&lattice->events[event] + cell, &row->mass[cell],
                                  &row->age_hops[cell], &row->stretch_mean[cell]};
    for (const void* address : wanted) {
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
static __device__ bool meet_other_blocks(CpCudaLattice* state, const CpLattice* lattice,
                                         CpTally* tally, Shared* shared) {
  if (threadIdx.x == 0) {
    state->tallies[blockIdx.x] = *tally;
    __threadfence();
    shared->is_last = atomicInc(&state->blocks_done, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (shared->is_last) {
    fetch_passage(lattice, &shared->belief);
    *tally = sum_tallies(threadIdx.x < gridDim.x ? state->tallies[threadIdx.x] : CpTally{});
  }
  return shared->is_last;
}

static __device__ Step begin_step(CpLattice lattice, uint32_t* alive, unsigned steps,
                                  const Shared* shared) {
  const int n_words = cp_cuda_lattice_words(lattice.n_rows);
  const CpRowSum* const before = lattice.sums + steps % 2 * lattice.n_rows;
  lattice.sums += (steps + 1) % 2 * lattice.n_rows;
  return {lattice, cp_hop_begin(&shared->belief, &lattice, &shared->weighed.evidence), before,
          alive + steps % 2 * n_words, alive + (steps + 1) % 2 * n_words};
}

template <bool IS_ACCOMPANIED>
static __global__ void __launch_bounds__(THREADS)
    step_lattice(const CpLatticeLaunch launch, int first_hop, int end_hop) {
  __shared__ Shared shared;
  __shared__ CpCudaDiscount discount;
  CpCudaLattice* const state = launch.lattice;
  const CpLattice lattice = state->shared;
  uint32_t* const alive = state->alive;
  unsigned steps = state->steps;
  for (int i = threadIdx.x; i < sizeof shared.weighed / sizeof(float); i += THREADS) {
    ((float*)&shared.weighed)[i] = 0;
  }
  cp_block_copy(&shared.belief, &state->belief);
  if (IS_ACCOMPANIED) {
    cp_block_copy(&discount.echo, launch.echo);
  }
  __syncthreads();

  for (int hop = first_hop; hop < end_hop; ++hop, ++steps) {
    const CpPitchEvidence* pitches = launch.pitches ? &launch.pitches[hop] : NULL;
    if (IS_ACCOMPANIED) {
      pitches = cp_cuda_discount(&discount, pitches, &launch.sent[hop], &shared.belief);
    }
    if (pitches) {
      cp_cuda_weigh_evidence(&shared.weighed, pitches, &shared.belief.player);
    }
    const Step step = begin_step(lattice, alive, steps, &shared);
    CpTally tally = step_rows(&step, &shared);
    if (gridDim.x == 1) {
      fetch_passage(&step.lattice, &shared.belief);
    }
    tally = sum_tallies(tally);
    if (gridDim.x > 1 && !meet_other_blocks(state, &step.lattice, &tally, &shared)) {
      return;
    }
    if (threadIdx.x == 0) {
      shared.belief.is_accompanied = IS_ACCOMPANIED && discount.sent.is_audible;
      cp_hop_end(&shared.belief, &step.lattice, &step.hop, &shared.weighed.evidence, tally);
    }
    __syncthreads();
    cp_block_copy(&launch.beliefs[hop], &shared.belief);
  }

  cp_block_copy(&state->belief, &shared.belief);
  if (IS_ACCOMPANIED) {
    cp_block_copy(launch.echo, &discount.echo);
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence_system();
    *launch.progress = state->steps = steps;
    if (launch.net) {
      launch.net->hop += end_hop - first_hop;
    }
  }
}

cudaError_t cp_cuda_lattice_launch(const CpLatticeLaunch* launch, cudaStream_t stream) {
  static_assert(+CP_MAX_LATTICE_BLOCKS <= +THREADS, "a thread for each block's tally");
  static_assert(+CP_GRID_POINTS <= +THREADS, "a thread for each point");
  const auto kernel = launch->sent ? step_lattice<true> : step_lattice<false>;
  if (launch->n_hops > 1 && launch->n_rows <= 2 * SPAN) {
    kernel<<<1, THREADS, 0, stream>>>(*launch, 0, launch->n_hops);
  } else {
    const int blocks = min((launch->n_rows + THREADS - 1) / THREADS, CP_MAX_LATTICE_BLOCKS);
    for (int hop = 0; hop < launch->n_hops; ++hop) {
      kernel<<<blocks, THREADS, 0, stream>>>(*launch, hop, hop + 1);
    }
  }
  return cudaGetLastError();
}

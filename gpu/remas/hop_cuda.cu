#include "gpu/remas/hop_cuda.cuh"

#include "gpu/remas/spectrum_cuda.cuh"

#include <cooperative_groups.h>

enum {
  WARPS = CP_HOP_THREADS / CP_WARP,
  QUAD = 4,
  TEAM = 8, // Threads that share a basis
  TEAM_QUADS = CP_REMAS_WIDTH / QUAD / TEAM,
  BEST_SLOTS = 2 * CP_HOP_ROWS,
};

static_assert(CP_HOP_THREADS <= CP_WARP * CP_WARP, "one warp joins the results of all");
static_assert(CP_HOP_TURNS % BEST_SLOTS == 0, "the rings must come round together");

/// A thread's part of a basis.
typedef struct {
  float4 weights[TEAM_QUADS];
  float count;
} Basis;

/// All that four neighbouring cells need but their costs.
typedef struct {
  CpRemasOrigins origins[QUAD];
  int4 bases;
} Cells;

/// Numbers the threads so that even a little work is spread over all blocks.
static __device__ int thread_rank() {
  return (threadIdx.x / CP_WARP * gridDim.x + blockIdx.x) * CP_WARP + threadIdx.x % CP_WARP;
}

static __device__ Basis fetch_basis(const CpWarperPlan& plan, int index) {
  Basis basis = {};
  if (index < plan.n_bases) {
    const float4* const weights = (const float4*)(plan.weights + index * CP_REMAS_STRIDE);
    for (int i = 0; i < TEAM_QUADS; ++i) {
      basis.weights[i] = __ldg(&weights[i * TEAM + threadIdx.x % TEAM]);
    }
    basis.count = __ldg(&plan.counts[index]);
  }
  return basis;
}

/// Finds every divergence, and adds up their squares. `basis` is the thread's first.
static __device__ void compare(const CpRemasHop& hop, Basis basis, CpHopSums* sums) {
  __shared__ CpSharedSpectrum spectrum;
  __shared__ float warp_squares[WARPS];
  if (threadIdx.x < CP_WARP) {
    cp_cuda_scale(sums->powers, hop.plan.beta, &spectrum);
  }
  __syncthreads();
  float squares = 0;
  for (int index = thread_rank() / TEAM; __any_sync(~0U, index < hop.plan.n_bases);) {
    float product = 0;
    for (int i = 0; i < TEAM_QUADS; ++i) {
      const float4 w = basis.weights[i];
      const float4 x = ((const float4*)spectrum.x)[i * TEAM + threadIdx.x % TEAM];
      product += (w.x * x.x + w.y * x.y) + (w.z * x.z + w.w * x.w);
    }
    product = cp_warp_sum(product, TEAM);
    if (index < hop.plan.n_bases && threadIdx.x % TEAM == 0) {
      const float divergence = cp_remas_divergence(product, spectrum.self_product, hop.plan.beta);
      hop.divergences[index] = divergence;
      squares += basis.count * divergence * divergence;
    }
    index += gridDim.x * (CP_HOP_THREADS / TEAM);
    basis = fetch_basis(hop.plan, index);
  }
  squares = cp_warp_sum(squares, CP_WARP);
  if (threadIdx.x % CP_WARP == 0) {
    warp_squares[threadIdx.x / CP_WARP] = squares;
  }
  __syncthreads();
  if (threadIdx.x < CP_WARP) {
    squares = cp_warp_sum(threadIdx.x < WARPS ? warp_squares[threadIdx.x] : 0, CP_WARP);
    if (threadIdx.x == 0) {
      atomicAdd(&sums->squares, (double)squares);
    }
  }
}

static __device__ float* row_of(const CpRemasHop& hop, int age) {
  return hop.cells + (hop.turn + CP_HOP_ROWS - age) % CP_HOP_ROWS * hop.plan.row_cells;
}

static __device__ CpCellKey* best_of(const CpRemasHop& hop, int age) {
  return &hop.state->best[(hop.turn + BEST_SLOTS - age) % BEST_SLOTS];
}

static __device__ Cells fetch_cells(const CpRemasHop& hop, int first) {
  Cells cells = {};
  if (first < hop.reach) {
    float4 near[CP_REMAS_STEP][2]; // Of each row, these four cells and the four before
    const float* rows[CP_REMAS_STEP];
    float least[CP_REMAS_STEP];
    for (int i = 0; i < CP_REMAS_STEP; ++i) {
      const float4* const row = (const float4*)(row_of(hop, i + 1) + first);
      near[i][0] = row[-1];
      near[i][1] = row[0];
      rows[i] = (const float*)near[i];
      least[i] = cp_key_cell(*best_of(hop, i + 1)).rise;
    }
    for (int i = 0; i < QUAD; ++i) {
      cells.origins[i] = cp_remas_origins(rows, QUAD + i, cp_remas_bases(least));
    }
    cells.bases = __ldg((const int4*)(hop.frame_bases + first));
  }
  return cells;
}

static __device__ CpCellKey warp_least(CpCellKey key) {
#if __CUDA_ARCH__ >= 800
  const unsigned high = __reduce_min_sync(~0U, (unsigned)(key >> 32));
  return (CpCellKey)high << 32 | __reduce_min_sync(~0U, key >> 32 == high ? (unsigned)key : ~0U);
#else
  for (int distance = CP_WARP / 2; distance > 0; distance /= 2) {
    key = min(key, __shfl_xor_sync(~0U, key, distance));
  }
  return key;
#endif
}

/// Fills in the thread's cells of the next row, of which `cells` are the first. Returns the best.
static __device__ CpCellKey add_row(const CpRemasHop& hop, Cells cells, const CpHopSums* sums) {
  CpCellKey best = CP_NO_CELL;
  for (int first = thread_rank() * QUAD; first < hop.reach;) {
    const float* const all = hop.divergences;
    const float divergences[QUAD] = {all[cells.bases.x], all[cells.bases.y], all[cells.bases.z],
                                     all[cells.bases.w]};
    const float rate = cp_remas_cost_rate(hop.plan.alpha, (float)sums->squares);
    float totals[QUAD];
    for (int i = 0; i < QUAD; ++i) {
      totals[i] = cp_remas_total(cells.origins[i], cp_remas_cost(divergences[i], rate));
      best = first + i < hop.reach ? min(best, cp_cell_key(totals[i], first + i)) : best;
    }
    *(float4*)(row_of(hop, 0) + first) = {totals[0], totals[1], totals[2], totals[3]};
    first += gridDim.x * CP_HOP_THREADS * QUAD;
    cells = fetch_cells(hop, first);
  }
  return best;
}

/// The host picks the best of the blocks' results sooner than another barrier would.
static __device__ void report(const CpRemasHop& hop, CpCellKey best) {
  __shared__ CpCellKey warp_best[WARPS];
  best = warp_least(best);
  if (threadIdx.x % CP_WARP == 0) {
    warp_best[threadIdx.x / CP_WARP] = best;
  }
  __syncthreads();
  if (threadIdx.x < CP_WARP) {
    best = warp_least(warp_best[threadIdx.x % WARPS]);
    if (threadIdx.x == 0) {
      *(volatile CpCellKey*)&hop.results[blockIdx.x] = best;
      atomicMin(best_of(hop, 0), best);
    }
  }
}

static __device__ void prepare_next_hop(const CpRemasHop& hop) {
  CpHopSums* const sums = &hop.state->sums[(hop.turn + 1) % 2];
  const int rank = thread_rank();
  for (int i = rank; i < CP_REMAS_HOP; i += gridDim.x * CP_HOP_THREADS) {
    hop.state->samples[cp_ring_index(hop.turn, CP_REMAS_WINDOW - CP_REMAS_HOP + i)] =
        hop.samples[i];
  }
  if (rank < CP_REMAS_WIDTH) {
    sums->powers[rank] = 0;
  }
  if (rank == 0) {
    sums->squares = 0;
    *best_of(hop, -1) = CP_NO_CELL;
  }
}

// What a stage reads, other than the last stage's results, is fetched before the barrier.
static __global__ void __launch_bounds__(CP_HOP_THREADS, 1)
    run_hop(const __grid_constant__ CpRemasHop hop) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  CpHopSums* const sums = &hop.state->sums[hop.turn % 2];
  cp_cuda_analyse(hop, sums->powers);
  const Basis basis = fetch_basis(hop.plan, thread_rank() / TEAM);
  const Cells cells = fetch_cells(hop, thread_rank() * QUAD);
  grid.sync();
  compare(hop, basis, sums);
  grid.sync();
  report(hop, add_row(hop, cells, sums));
  prepare_next_hop(hop);
}

cudaError_t cp_cuda_hop_launch(const CpRemasHop* hop, int n_blocks, cudaStream_t stream) {
  void* arguments[] = {(void*)hop};
  return cudaLaunchCooperativeKernel((void*)run_hop, n_blocks, CP_HOP_THREADS, arguments, 0,
                                     stream);
}

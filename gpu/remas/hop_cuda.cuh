// A whole hop of the warper as one kernel. A launch costs more than any of its three stages, so
// they are parted by barriers across the grid.
#ifndef COLLAPARTE_GPU_REMAS_HOP_CUDA_CUH
#define COLLAPARTE_GPU_REMAS_HOP_CUDA_CUH

#include "gpu/cuda.cuh"
#include "gpu/remas/warper.h"

enum {
  CP_HOP_MAX_BLOCKS = 256,
  CP_HOP_ROWS = CP_REMAS_STEP + 1,
  CP_HOP_TURNS = 2 * CP_REMAS_WINDOW / CP_REMAS_HOP, ///< After this many hops, every ring is round
};

/// A cell's total and frame, packed so that the least key is the first of the best cells. No key
/// is 0.
typedef unsigned long long CpCellKey;

#define CP_NO_CELL (~0ULL)

CP_FORMULA CpCellKey cp_cell_key(float total, int frame) {
  const int32_t bits = cp_bits(total);
  return (CpCellKey)(uint32_t)(bits < 0 ? ~bits : bits ^ INT32_MIN) << 32 | (uint32_t)frame;
}

CP_FORMULA CpPathEnd cp_key_cell(CpCellKey key) {
  const int32_t bits = (int32_t)(key >> 32);
  const float total = cp_from_bits(bits < 0 ? bits ^ INT32_MIN : ~bits);
  return {(int)(uint32_t)key, key == CP_NO_CELL ? CP_REMAS_UNREACHED : total};
}

/// Sums over all blocks. As doubles, they round to the same float in whatever order they are added.
typedef struct {
  double powers[CP_REMAS_WIDTH];
  double squares;
} CpHopSums;

/// Device memory of a fixed size.
typedef struct {
  CpRemasAnalysis analysis;
  float samples[CP_REMAS_WINDOW];  ///< A ring of hops
  CpHopSums sums[2];               ///< Each hop adds to one and clears the other
  CpCellKey best[2 * CP_HOP_ROWS]; ///< A ring of the rows' best cells; CP_NO_CELL at first
} CpHopState;

/// The kernel's argument. The samples travel in it, which saves a copy or a read across the bus.
typedef struct {
  CpWarperPlan plan; ///< Its weights and counts are on the device
  CpHopState* state;
  int* frame_bases; ///< The basis of each frame, and zeros up to `row_cells`
  float* divergences;
  float* cells;       ///< A ring of rows, at the first one's frame 0
  CpCellKey* results; ///< Host memory, for each block's best cell
  int turn;           ///< Hops since the start, modulo CP_HOP_TURNS; the first is 1
  int reach;
  float samples[CP_REMAS_HOP];
} CpRemasHop;

cudaError_t cp_cuda_hop_launch(const CpRemasHop* hop, int n_blocks, cudaStream_t stream);

#endif

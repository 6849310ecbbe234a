// The loop as one resident kernel.
#ifndef COLLAPARTE_GPU_ARRAYS_CLEAN_LOOP_CUDA_CUH
#define COLLAPARTE_GPU_ARRAYS_CLEAN_LOOP_CUDA_CUH

#include "gpu/arrays/clean/formulas.h"
#include "gpu/cuda.cuh"

enum {
  CP_CLEAN_MAX_BLOCKS = 160,
  CP_CLEAN_COPIES = 16, ///< Of the offers, so that fewer blocks poll any one cache line
};

/// What a launch leaves for the host, and where its blocks meet.
typedef struct {
  CpCleanKey offers[2][CP_CLEAN_COPIES][CP_CLEAN_MAX_BLOCKS];
  CpCleanBatch batch;
  CpCleanPeak peaks[CP_CLEAN_MAX_BATCH];
} CpCleanBoard;

/// How the planes are cut into tiles, and those dealt to blocks.
typedef struct {
  int n_blocks;
  int across, down;       ///< Tiles of a plane
  int span_x, span_y;     ///< The most tiles that a cross term touches
  int strips;             ///< Of span_x columns, in a plane
  int strip_keys, n_keys; ///< Of one block: for a strip, and in all
  CpCleanKey* keys;       ///< The best pixel of each tile, block after block
  CpCleanBoard* board;
} CpCleanTiling;

/// Leaves `keys` and `board` for the caller to allocate.
CpCleanTiling cp_clean_tiling(const CpCleanField* field, int n_multiprocessors);

cudaError_t cp_clean_launch_scan(const CpCleanField* field, const CpCleanTiling* tiling,
                                 cudaStream_t stream);

/// Also adds the batch's components to the model.
cudaError_t cp_clean_launch_loop(const CpCleanField* field, const CpCleanTiling* tiling,
                                 const CpCleanBatch* batch, cudaStream_t stream);

#endif

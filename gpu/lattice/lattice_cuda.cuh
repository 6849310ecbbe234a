// The lattice on the GPU.
#ifndef COLLAPARTE_GPU_LATTICE_LATTICE_CUDA_CUH
#define COLLAPARTE_GPU_LATTICE_LATTICE_CUDA_CUH

#include "gpu/ear/ear_cuda.cuh"
#include "gpu/lattice/report.h"

enum {
  CP_MAX_LATTICE_BLOCKS = 512
};

/// One lattice's state, in device memory.
typedef struct {
  CpLattice shared;
  CpFlow* outflows; ///< [2][event]: the last hop's and this one's, in turn
  CpBelief belief;
  float tuning; ///< From which the belief's counts
  unsigned steps;
  unsigned blocks_done;
  CpTally tallies[CP_MAX_LATTICE_BLOCKS];
} CpCudaLattice;

/// A hop's result. `steps` is written last, so the host can watch it in mapped memory.
typedef struct {
  CpBelief belief;
  unsigned steps;
} CpCudaResult;

typedef struct {
  CpCudaLattice* lattices;
  CpCudaEar* ears;       ///< One for each lattice, or NULL for a hop whose audio was lost
  CpCudaResult* results; ///< [lattice][hop]
  int n_lattices, n_hops;
  int max_events; ///< Of the longest lattice
} CpLatticeLaunch;

cudaError_t cp_cuda_lattice_launch(const CpLatticeLaunch* launch, cudaStream_t stream);

#endif

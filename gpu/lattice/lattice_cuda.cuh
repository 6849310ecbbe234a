// The lattice on the GPU.
#ifndef COLLAPARTE_GPU_LATTICE_LATTICE_CUDA_CUH
#define COLLAPARTE_GPU_LATTICE_LATTICE_CUDA_CUH

#include "gpu/lattice/report.h"
#include "gpu/pitch_net/network_cuda.cuh"
#include "gpu/tracker/echo.h"

enum {
  CP_MAX_LATTICE_BLOCKS = 512
};

/// The lattice's state, in device memory.
typedef struct {
  CpLattice shared;
  CpFlow* outflows; ///< [2][event]: the last hop's and this one's, in turn
  CpBelief belief;
  float tuning; ///< From which the belief's counts
  unsigned steps;
  unsigned blocks_done;
  CpTally tallies[CP_MAX_LATTICE_BLOCKS];
} CpCudaLattice;

typedef struct {
  CpCudaLattice* lattice;
  CpCudaNet* net;     ///< NULL for a hop whose audio was lost
  CpBelief* beliefs;  ///< Gets one for each hop
  unsigned* progress; ///< Then gets the lattice's `steps`, so the host can watch mapped memory
  int n_hops, n_events;
  const CpSent* sent; ///< For each hop, or NULL without accompaniment
  CpEcho* echo;
} CpLatticeLaunch;

cudaError_t cp_cuda_lattice_launch(const CpLatticeLaunch* launch, cudaStream_t stream);

#endif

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
  CpLattice shared; ///< Its sums are [2][row]: the last hop's and this one's, in turn
  uint32_t* alive;  ///< A bit for each of those
  CpBelief belief;
  unsigned steps;
  unsigned blocks_done;
  CpTally tallies[CP_MAX_LATTICE_BLOCKS];
} CpCudaLattice;

typedef struct {
  CpCudaLattice* lattice;
  const CpPitchEvidence* pitches; ///< For each hop, or NULL for one whose audio was lost
  CpCudaNet* net;                 ///< Whose `hop` is moved on, if they are its
  CpBelief* beliefs;              ///< Gets one for each hop
  unsigned* progress; ///< Then gets the lattice's `steps`, so the host can watch mapped memory
  int n_hops, n_rows;
  const CpSent* sent; ///< For each hop, or NULL without accompaniment
  CpEcho* echo;
} CpLatticeLaunch;

CP_FORMULA int cp_cuda_lattice_words(int n_rows) {
  return (n_rows + CP_WARP - 1) / CP_WARP;
}

cudaError_t cp_cuda_lattice_launch(const CpLatticeLaunch* launch, cudaStream_t stream);

#endif

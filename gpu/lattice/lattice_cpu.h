// The lattice on the CPU, which visits only the rows that are alive.
#ifndef COLLAPARTE_GPU_LATTICE_LATTICE_CPU_H
#define COLLAPARTE_GPU_LATTICE_LATTICE_CPU_H

#include "gpu/lattice/entry.h"

enum {
  CP_WORD_BITS = 64
};

/// As of the last hop. Others may read it.
typedef struct {
  CpEvidence evidence;
  CpLattice shared;
  int* alive; ///< The rows that are, from the last to the first
  int n_alive;
  // Within a hop
  uint64_t* reached; ///< A bit for each row
  CpJump* jumps;     ///< For each row
} CpCpuLattice;

/// The plan's events must outlive the lattice. Returns NULL if memory runs out.
CpCpuLattice* cp_cpu_lattice_new(const CpLattice* plan);
void cp_cpu_lattice_free(CpCpuLattice* lattice);

/// Empties every row.
void cp_cpu_lattice_clear(CpCpuLattice* lattice);

/// Moves on by a hop. `pitches` is NULL for one whose audio was lost.
void cp_cpu_lattice_step(CpCpuLattice* lattice, const CpPitchEvidence* pitches, CpBelief* belief);

#endif

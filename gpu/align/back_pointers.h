// The back-pointers of the lattice. Each cell remembers the onset that it most likely came from,
// and onsets that no living cell leads to are forgotten, so memory follows the notes played.
#ifndef COLLAPARTE_GPU_ALIGN_BACK_POINTERS_H
#define COLLAPARTE_GPU_ALIGN_BACK_POINTERS_H

#include "gpu/lattice/lattice_cpu.h"

/// An event's onset.
typedef struct {
  int event, hop;
  float offset;  ///< Of its path, in semitones
  bool is_entry; ///< Whether the player was lost just before
} CpMark;

typedef struct CpBackPointers CpBackPointers;

/// Returns NULL if memory runs out.
CpBackPointers* cp_back_pointers_new(int n_rows);
void cp_back_pointers_free(CpBackPointers* pointers);

/// Takes every step of a lattice, from its first. Returns false if memory runs out.
bool cp_back_pointers_add(CpBackPointers* pointers, const CpCpuLattice* lattice,
                          const CpBelief* belief);

/// The likeliest path to the last hop, in order of time, for free(); or NULL if memory runs out.
CpMark* cp_back_pointers_walk_back(const CpBackPointers* pointers, int* count);

#endif

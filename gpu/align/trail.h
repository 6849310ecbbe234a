// The way back through the lattice. Each cell remembers the onset that it most likely came from,
// and onsets that no living cell leads to are forgotten, so memory follows the notes played.
#ifndef COLLAPARTE_GPU_ALIGN_TRAIL_H
#define COLLAPARTE_GPU_ALIGN_TRAIL_H

#include "gpu/lattice/lattice_cpu.h"

/// An event's onset.
typedef struct {
  int event, hop;
  bool is_entry; ///< Whether the player was lost just before
} CpMark;

typedef struct CpTrail CpTrail;

/// Returns NULL if memory runs out.
CpTrail* cp_trail_new(int n_events);
void cp_trail_free(CpTrail* trail);

/// Takes every step of a lattice, from its first. Returns false if memory runs out.
bool cp_trail_add(CpTrail* trail, const CpCpuLattice* lattice, const CpBelief* belief);

/// The likeliest path to the last hop, in order of time, for free(); or NULL if memory runs out.
CpMark* cp_trail_walk_back(const CpTrail* trail, int* count);

#endif

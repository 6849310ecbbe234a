// The evidence of a hop, worked out on the CPU.
#ifndef COLLAPARTE_GPU_LATTICE_EVIDENCE_CPU_H
#define COLLAPARTE_GPU_LATTICE_EVIDENCE_CPU_H

#include "gpu/lattice/layout.h"

/// `spread` is the player's, in semitones.
void cp_cpu_weigh_evidence(const CpPitchEvidence* pitches, float spread, CpEvidence* evidence);

#endif

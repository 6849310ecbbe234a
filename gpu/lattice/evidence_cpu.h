// The evidence of a hop, worked out on the CPU.
#ifndef COLLAPARTE_GPU_LATTICE_EVIDENCE_CPU_H
#define COLLAPARTE_GPU_LATTICE_EVIDENCE_CPU_H

#include "gpu/lattice/layout.h"

void cp_cpu_weigh_evidence(const CpPitchEvidence* pitches, const CpPlayerModel* player,
                           CpEvidence* evidence);

#endif

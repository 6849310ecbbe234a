// Bases with a byte for each weight, for a CPU whose time would go on fetching floats.
#ifndef COLLAPARTE_GPU_REMAS_ROUGH_BASES_H
#define COLLAPARTE_GPU_REMAS_ROUGH_BASES_H

#include "gpu/remas/spectrum_cpu.h"

typedef struct CpRoughBases CpRoughBases;

/// Packs CP_REMAS_WEIGHTS(count) weights. The result is for free(), or NULL if memory ran out.
CpRoughBases* cp_rough_bases_new(const float* weights, int count, float beta);

/// Finds a spectrum's divergence from each basis.
void cp_rough_bases_compare(const CpRoughBases* bases, const CpRemasSpectrum* spectrum,
                            float* divergences);

#endif

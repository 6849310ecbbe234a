// From samples to the levels of the pitch network's bands, on the CPU.
#ifndef COLLAPARTE_GPU_PITCH_NET_BANDS_CPU_H
#define COLLAPARTE_GPU_PITCH_NET_BANDS_CPU_H

#include "gpu/pitch_net/layout.h"

typedef struct CpBands CpBands;

/// Returns NULL if memory runs out.
CpBands* cp_bands_new(void);
void cp_bands_free(CpBands* bands);

/// Takes CP_NET_HOP new samples. `tuning` is in semitones, and costs little while it stays put.
void cp_bands_hear(CpBands* bands, const float* samples, float tuning,
                   float levels[CP_NET_WINDOWS][CP_NET_BANDS]);

#endif

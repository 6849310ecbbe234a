// The ear on the CPU.
#ifndef COLLAPARTE_GPU_EAR_EAR_CPU_H
#define COLLAPARTE_GPU_EAR_EAR_CPU_H

#include "gpu/ear/layout.h"

typedef struct CpEar CpEar;

/// Returns NULL if memory runs out.
CpEar* cp_ear_new(void);
void cp_ear_free(CpEar* ear);

/// Takes CP_EAR_HOP new samples. `tuning` is in semitones above A = 440 Hz.
void cp_ear_hear(CpEar* ear, const float* samples, float tuning, CpHeard* heard);

#endif

// The pitch network on the CPU.
#ifndef COLLAPARTE_GPU_PITCH_NET_NETWORK_CPU_H
#define COLLAPARTE_GPU_PITCH_NET_NETWORK_CPU_H

#include "gpu/pitch_net/layout.h"

typedef struct CpPitchNet CpPitchNet;

/// Returns NULL if memory runs out.
CpPitchNet* cp_net_new(void);
void cp_net_free(CpPitchNet* net);

/// Takes CP_NET_HOP new samples. `tuning` is in semitones above A = 440 Hz.
void cp_net_hear(CpPitchNet* net, const float* samples, float tuning, CpPitchEvidence* heard);

#endif

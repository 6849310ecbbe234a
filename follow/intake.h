// Brings input at any rate, and with any values, to the ear's rate, a hop at a time.
#ifndef COLLAPARTE_FOLLOW_INTAKE_H
#define COLLAPARTE_FOLLOW_INTAKE_H

#include "collaparte/follower.h"
#include "gpu/ear/layout.h"

#include <speex/speex_resampler.h>

enum {
  CP_INTAKE_SPARE = 16
}; ///< Samples by which a hop of a rate like 11025 may be short or long

typedef struct {
  SpeexResamplerState* resampler;
  uint64_t sample_rate;
  uint64_t hops;
  double delay_s; ///< Of the output behind the input
  float clean[CP_MAX_HOP_FRAMES];
  float ready[CP_EAR_HOP + 2 * CP_INTAKE_SPARE];
  uint32_t n_ready;
} CpIntake;

CpStatus cp_intake_init(CpIntake* intake, int sample_rate, CpError* error);
void cp_intake_clear(CpIntake* intake);

size_t cp_intake_hop_frames(const CpIntake* intake);

/// Turns cp_intake_hop_frames() samples into CP_EAR_HOP, and returns their level in dB.
double cp_intake_hop(CpIntake* intake, const float* samples, float hop[CP_EAR_HOP]);

#endif

// The resampler: input at any rate, and with any values, to a method's rate, a hop at a time.
#ifndef COLLAPARTE_FOLLOW_RESAMPLER_H
#define COLLAPARTE_FOLLOW_RESAMPLER_H

#include "collaparte/follower.h"

#include <speex/speex_resampler.h>

enum {
  CP_RESAMPLER_MAX_HOP = 570,
  CP_RESAMPLER_ROOM = CP_RESAMPLER_MAX_HOP + 32, ///< A hop of input may give a few samples too many
};

typedef struct {
  SpeexResamplerState* resampler; ///< NULL if the rates are equal
  uint64_t input_rate, output_rate, hop_samples;
  uint64_t hops;
  double delay_s; ///< Of the output behind the input
  float clean[CP_MAX_HOP_FRAMES];
  float ready[CP_RESAMPLER_ROOM];
  uint32_t n_ready;
} CpResampler;

CpStatus cp_resampler_init(CpResampler* resampler, int input_rate, int output_rate, int hop_samples,
                           CpError* error);
void cp_resampler_clear(CpResampler* resampler);

/// How many input frames the next `n_hops` hops take.
size_t cp_resampler_frames(const CpResampler* resampler, size_t n_hops);

/// Turns a hop of input into `hop_samples`, and returns its level in dB.
double cp_resampler_hop(CpResampler* resampler, const float* samples, float* hop);

#endif

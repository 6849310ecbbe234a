#include "follow/resampler.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

// A direct filter with 1 ms of delay. Resamplers that work by FFT hold audio for 10 ms or more.
enum {
  QUALITY = 2
};

static const float LOUDEST = 1e6F;    // Powers of louder samples could overflow
static const float QUIETEST = 1e-15F; // Quieter ones would turn subnormal, which is slow
static const double SILENCE_DB = -120;

CpStatus cp_resampler_init(CpResampler* resampler, int input_rate, int output_rate, int hop_samples,
                           CpError* error) {
  *resampler = (CpResampler){.input_rate = (uint64_t)input_rate,
                             .output_rate = (uint64_t)output_rate,
                             .hop_samples = (uint64_t)hop_samples};
  if (input_rate == output_rate) {
    return CP_OK;
  }
  resampler->resampler =
      speex_resampler_init(1, (uint32_t)input_rate, (uint32_t)output_rate, QUALITY, NULL);
  if (!resampler->resampler) {
    return CP_FAIL(error, CP_ERR_MEMORY, "not enough memory for the resampler");
  }
  // Where a hop is not a whole number of frames, the output of one frame is kept in hand.
  if (resampler->hop_samples * resampler->input_rate % resampler->output_rate) {
    resampler->n_ready = (uint32_t)(output_rate / input_rate + 1);
  }
  const int delay =
      speex_resampler_get_output_latency(resampler->resampler) + (int)resampler->n_ready;
  resampler->delay_s = (double)delay / output_rate;
  return CP_OK;
}

void cp_resampler_clear(CpResampler* resampler) {
  if (resampler->resampler) {
    speex_resampler_destroy(resampler->resampler);
    resampler->resampler = NULL;
  }
}

size_t cp_resampler_frames(const CpResampler* resampler, size_t n_hops) {
  const uint64_t hop = resampler->hop_samples * resampler->input_rate;
  return (resampler->hops + n_hops) * hop / resampler->output_rate -
         resampler->hops * hop / resampler->output_rate;
}

static void resample(CpResampler* resampler, uint32_t n_in, float* hop) {
  uint32_t n_out = CP_RESAMPLER_ROOM - resampler->n_ready;
  speex_resampler_process_float(resampler->resampler, 0, resampler->clean, &n_in,
                                resampler->ready + resampler->n_ready, &n_out);
  memcpy(hop, resampler->ready, resampler->hop_samples * sizeof(float));
  resampler->n_ready += n_out - (uint32_t)resampler->hop_samples;
  memmove(resampler->ready, resampler->ready + resampler->hop_samples,
          resampler->n_ready * sizeof(float));
}

double cp_resampler_hop(CpResampler* resampler, const float* samples, float* hop) {
  const uint32_t n_in = (uint32_t)cp_resampler_frames(resampler, 1);
  float* const clean = resampler->resampler ? resampler->clean : hop;
  float energy = 0;
#pragma omp simd reduction(+ : energy)
  for (uint32_t i = 0; i < n_in; ++i) {
    const float size = fabsf(samples[i]);
    clean[i] = size > QUIETEST && size < LOUDEST ? samples[i] : 0;
    energy += clean[i] * clean[i];
  }
  if (resampler->resampler) {
    resample(resampler, n_in, hop);
  }
  ++resampler->hops;
  return fmax(10 * log10((double)energy / n_in), SILENCE_DB);
}

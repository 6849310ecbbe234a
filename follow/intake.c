#include "follow/intake.h"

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

CpStatus cp_intake_init(CpIntake* intake, int input_rate, int output_rate, int hop_samples,
                        CpError* error) {
  *intake = (CpIntake){.input_rate = (uint64_t)input_rate,
                       .output_rate = (uint64_t)output_rate,
                       .hop_samples = (uint64_t)hop_samples};
  if (input_rate == output_rate) {
    return CP_OK;
  }
  intake->resampler =
      speex_resampler_init(1, (uint32_t)input_rate, (uint32_t)output_rate, QUALITY, NULL);
  if (!intake->resampler) {
    return CP_FAIL(error, CP_ERR_MEMORY, "not enough memory for the resampler");
  }
  // Where a hop is not a whole number of frames, the output of one frame is kept in hand.
  if (intake->hop_samples * intake->input_rate % intake->output_rate) {
    intake->n_ready = (uint32_t)(output_rate / input_rate + 1);
  }
  const int delay = speex_resampler_get_output_latency(intake->resampler) + (int)intake->n_ready;
  intake->delay_s = (double)delay / output_rate;
  return CP_OK;
}

void cp_intake_clear(CpIntake* intake) {
  if (intake->resampler) {
    speex_resampler_destroy(intake->resampler);
    intake->resampler = NULL;
  }
}

size_t cp_intake_frames(const CpIntake* intake, size_t n_hops) {
  const uint64_t hop = intake->hop_samples * intake->input_rate;
  return (intake->hops + n_hops) * hop / intake->output_rate -
         intake->hops * hop / intake->output_rate;
}

static void resample(CpIntake* intake, uint32_t n_in, float* hop) {
  uint32_t n_out = CP_INTAKE_ROOM - intake->n_ready;
  speex_resampler_process_float(intake->resampler, 0, intake->clean, &n_in,
                                intake->ready + intake->n_ready, &n_out);
  memcpy(hop, intake->ready, intake->hop_samples * sizeof(float));
  intake->n_ready += n_out - (uint32_t)intake->hop_samples;
  memmove(intake->ready, intake->ready + intake->hop_samples, intake->n_ready * sizeof(float));
}

double cp_intake_hop(CpIntake* intake, const float* samples, float* hop) {
  const uint32_t n_in = (uint32_t)cp_intake_frames(intake, 1);
  float* const clean = intake->resampler ? intake->clean : hop;
  float energy = 0;
#pragma omp simd reduction(+ : energy)
  for (uint32_t i = 0; i < n_in; ++i) {
    const float size = fabsf(samples[i]);
    clean[i] = size > QUIETEST && size < LOUDEST ? samples[i] : 0;
    energy += clean[i] * clean[i];
  }
  if (intake->resampler) {
    resample(intake, n_in, hop);
  }
  ++intake->hops;
  return fmax(10 * log10((double)energy / n_in), SILENCE_DB);
}

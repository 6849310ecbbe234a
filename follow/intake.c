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

CpStatus cp_intake_init(CpIntake* intake, int sample_rate, CpError* error) {
  if (sample_rate < CP_MIN_SAMPLE_RATE || sample_rate > CP_MAX_SAMPLE_RATE) {
    return CP_FAIL(error, CP_ERR_LIMIT, "a sample rate of %d Hz is outside %d to %d Hz",
                   sample_rate, CP_MIN_SAMPLE_RATE, CP_MAX_SAMPLE_RATE);
  }
  *intake = (CpIntake){
      .resampler = speex_resampler_init(1, (uint32_t)sample_rate, CP_EAR_RATE, QUALITY, NULL),
      .sample_rate = (uint64_t)sample_rate,
      .n_ready = sample_rate % CP_HOPS_PER_S ? CP_INTAKE_SPARE / 2 : 0};
  if (!intake->resampler) {
    return CP_FAIL(error, CP_ERR_MEMORY, "not enough memory for the resampler");
  }
  const int delay = speex_resampler_get_output_latency(intake->resampler) + (int)intake->n_ready;
  intake->delay_s = (double)delay / CP_EAR_RATE;
  return CP_OK;
}

void cp_intake_clear(CpIntake* intake) {
  if (intake->resampler) {
    speex_resampler_destroy(intake->resampler);
    intake->resampler = NULL;
  }
}

size_t cp_intake_hop_frames(const CpIntake* intake) {
  return (intake->hops + 1) * intake->sample_rate / CP_HOPS_PER_S -
         intake->hops * intake->sample_rate / CP_HOPS_PER_S;
}

double cp_intake_hop(CpIntake* intake, const float* samples, float hop[CP_EAR_HOP]) {
  uint32_t n_in = (uint32_t)cp_intake_hop_frames(intake);
  float energy = 0;
#pragma omp simd reduction(+ : energy)
  for (uint32_t i = 0; i < n_in; ++i) {
    const float size = fabsf(samples[i]);
    intake->clean[i] = size > QUIETEST && size < LOUDEST ? samples[i] : 0;
    energy += intake->clean[i] * intake->clean[i];
  }
  const double level_db = fmax(10 * log10((double)energy / n_in), SILENCE_DB);

  uint32_t n_out = CP_EAR_HOP + 2 * CP_INTAKE_SPARE - intake->n_ready;
  speex_resampler_process_float(intake->resampler, 0, intake->clean, &n_in,
                                intake->ready + intake->n_ready, &n_out);
  memcpy(hop, intake->ready, CP_EAR_HOP * sizeof(float));
  intake->n_ready = intake->n_ready + n_out - CP_EAR_HOP;
  memmove(intake->ready, intake->ready + CP_EAR_HOP, intake->n_ready * sizeof(float));
  ++intake->hops;
  return level_db;
}

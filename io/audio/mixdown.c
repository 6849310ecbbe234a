#include "io/audio/mixdown.h"

#include <math.h>
#include <sys/param.h>

enum {
  STEP_FRAMES = 256, // How often a channel's polarity is decided
};

// Correlations with the channels before it. Below the first, a channel takes 10 dB from their mean.
static const double INVERTED_BELOW = -0.8;
static const double UPRIGHT_ABOVE = -0.5;

/// Adds a channel with the polarity that its past has shown.
static void add_channel(float* sum, const float* samples, size_t stride, size_t n_frames,
                        CpPolarity* polarity) {
  const float sign = polarity->is_inverted ? -1 : 1;
  float own = 0;
  float others = 0;
  float cross = 0;
#pragma omp simd reduction(+ : own, others, cross)
  for (size_t i = 0; i < n_frames; ++i) {
    const float sample = samples[i * stride];
    own += sample * sample;
    others += sum[i] * sum[i];
    cross += sample * sum[i];
    sum[i] += sign * sample;
  }
  if (isfinite(own + others)) {
    polarity->own += own;
    polarity->others += others;
    polarity->cross += cross;
  }
  const double limit = polarity->is_inverted ? UPRIGHT_ABOVE : INVERTED_BELOW;
  polarity->is_inverted = polarity->cross < limit * sqrt(polarity->own * polarity->others);
}

void cp_mix_down(const CpMixdown* mixdown, const float* frames, size_t n_frames, float* mono) {
  const size_t stride = mixdown->stride;
  const float gain = 1.0F / (float)mixdown->n_channels;
  for (size_t first = 0; first < n_frames; first += STEP_FRAMES) {
    const size_t count = MIN(n_frames - first, STEP_FRAMES);
    const float* const samples = frames + first * stride;
    float sum[STEP_FRAMES];
    for (size_t i = 0; i < count; ++i) {
      sum[i] = samples[i * stride];
    }
    for (size_t c = 1; c < mixdown->n_channels; ++c) {
      add_channel(sum, samples + c, stride, count, &mixdown->polarities[c]);
      mixdown->polarities[c].is_inverted &= !mixdown->keeps_polarity;
    }
    for (size_t i = 0; i < count; ++i) {
      mono[first + i] = sum[i] * gain;
    }
  }
}

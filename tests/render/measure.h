// Measures of a channel of sound.
#ifndef COLLAPARTE_TESTS_RENDER_MEASURE_H
#define COLLAPARTE_TESTS_RENDER_MEASURE_H

#include "tests/support/sound.h"

#include <complex.h>
#include <math.h>

static inline size_t cp_frame_at(const CpSound* sound, double seconds) {
  return (size_t)fmin(seconds * sound->sample_rate, (double)sound->n_frames);
}

static inline double cp_peak(const CpSound* sound, double from_s, double to_s) {
  double peak = 0;
  for (size_t i = cp_frame_at(sound, from_s); i < cp_frame_at(sound, to_s); ++i) {
    peak = isfinite(sound->samples[i]) ? fmax(peak, fabsf(sound->samples[i])) : INFINITY;
  }
  return peak;
}

/// The amplitude at one frequency.
static inline double cp_amplitude(const CpSound* sound, double hz, double from_s, double to_s) {
  double complex sum = 0;
  for (size_t i = cp_frame_at(sound, from_s); i < cp_frame_at(sound, to_s); ++i) {
    sum += sound->samples[i] * cexp(2 * M_PI * I * hz * (double)i / sound->sample_rate);
  }
  return 2 * cabs(sum) / ((to_s - from_s) * sound->sample_rate);
}

/// When it first exceeds a level, from a time on; or its length.
static inline double cp_first_above(const CpSound* sound, double level, double from_s) {
  size_t i = cp_frame_at(sound, from_s);
  while (i < sound->n_frames && fabsf(sound->samples[i]) <= level) {
    ++i;
  }
  return (double)i / sound->sample_rate;
}

#endif

#include "io/arrays/signal_scale.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/// Outside these, the powers of a signal would vanish or overflow in float32.
static const double MIN_PEAK = 1e-12;
static const double MAX_PEAK = 1e15;

enum {
  HEADROOM_BITS = 48 // That powers keep from either end of their type's range
};

void cp_signal_range_widen(CpSignalRange* range, const double* samples, size_t count) {
  double low = range->has_values ? range->low : INFINITY;
  double high = range->has_values ? range->high : -INFINITY;
#pragma omp simd reduction(min : low) reduction(max : high)
  for (size_t i = 0; i < count; ++i) {
    low = isfinite(samples[i]) && samples[i] < low ? samples[i] : low;
    high = isfinite(samples[i]) && samples[i] > high ? samples[i] : high;
  }
  if (low <= high) {
    *range = (CpSignalRange){true, low, high};
  }
}

CpSignalScale cp_signal_scale(const CpSignalRange* range, bool takes_offset) {
  const double offset = takes_offset ? fmin(fmax(0, range->low), range->high) : 0;
  const double peak = fmax(range->high - offset, offset - range->low);
  const bool is_out_of_scale = peak > MAX_PEAK || (peak >= DBL_MIN && peak < MIN_PEAK);
  return (CpSignalScale){offset, is_out_of_scale ? ilogb(peak) : 0};
}

void cp_signal_scale_samples(const CpSignalScale* scale, const double* samples, size_t count,
                             float* scaled) {
  const double factor = ldexp(1, -scale->exponent);
  for (size_t i = 0; i < count; ++i) {
    scaled[i] = (float)((samples[i] - scale->offset) * factor);
  }
}

double cp_signal_scale_gain_db(const CpSignalScale* scale) {
  return 20 * log10(2) * scale->exponent;
}

bool cp_signal_scale_fits(const CpSignalScale* scale, bool is_float64) {
  return 2 * abs(scale->exponent) + HEADROOM_BITS < (is_float64 ? DBL_MAX_EXP : FLT_MAX_EXP);
}

void cp_signal_unscale_levels(const CpSignalScale* scale, bool decibels, const float* scaled,
                              size_t count, double* levels) {
  const double gain_db = cp_signal_scale_gain_db(scale);
  for (size_t i = 0; i < count; ++i) {
    levels[i] = decibels ? scaled[i] + gain_db : ldexp(scaled[i], 2 * scale->exponent);
  }
}

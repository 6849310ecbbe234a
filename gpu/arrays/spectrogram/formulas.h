// A spectrogram's arithmetic before and after the FFT, for both back ends.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_FORMULAS_H
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_FORMULAS_H

#include "collaparte/spectrogram.h"
#include "gpu/formula.h"

/// How a segment becomes a column of levels.
typedef struct {
  int segment, hop, fft_size, n_bins;
  CpDetrend detrend;
  float inner_gain; ///< Of the bins that also stand for a negative frequency
  bool decibels;
  const float* window; ///< Times the root of the scale, so that powers need none
} CpFraming;

/// A line through a segment. It is fitted to the samples less the first of them, so that a large
/// offset costs no precision and a constant leaves exactly nothing.
typedef struct {
  float mean, slope;
} CpTrend;

CP_FORMULA float cp_from_middle(int sample, int segment) {
  return (float)sample - 0.5F * (float)(segment - 1);
}

/// `moment` is the sum of the samples, each times its cp_from_middle(); 0 fits a constant.
CP_FORMULA CpTrend cp_trend_fit(float sum, float moment, int segment) {
  const float n = (float)segment;
  const float rough = sum / n; // A GPU's quick division can be two roundings out
  const CpTrend trend = {rough + fmaf(-rough, n, sum) / n,
                         segment > 1 ? 12 * moment / (n * (n * n - 1)) : 0};
  return trend;
}

CP_FORMULA float cp_trend_at(CpTrend trend, float from_middle) {
  return trend.mean + trend.slope * from_middle;
}

CP_FORMULA float cp_bin_gain(int bin, int fft_size, float inner_gain) {
  return bin == 0 || 2 * bin == fft_size ? 1 : inner_gain;
}

CP_FORMULA float cp_level(const CpFraming* framing, int bin, float power) {
  const float scaled = power * cp_bin_gain(bin, framing->fft_size, framing->inner_gain);
  return framing->decibels ? cp_decibels(scaled, CP_SPECTROGRAM_FLOOR_DB) : scaled;
}

#endif

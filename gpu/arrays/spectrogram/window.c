#include "gpu/arrays/spectrogram/window.h"

#include "base/error.h"

#include <float.h>
#include <math.h>

enum {
  MAX_TERMS = 5,
  MAX_BETA = 700, // Past this the Bessel function overflows
};

/// The modified Bessel function of order 0 at the root of `square`, by its power series.
static double bessel_i0(double square) {
  double sum = 1;
  double term = 1;
  for (int k = 1; term > DBL_EPSILON * sum; ++k) {
    term *= square / (4.0 * k * k);
    sum += term;
  }
  return sum;
}

/// Windows that are sums of cosines about the middle.
static const double COSINE_TERMS[][MAX_TERMS] = {
    [CP_WINDOW_BOXCAR] = {1},
    [CP_WINDOW_HANN] = {0.5, 0.5},
    [CP_WINDOW_HAMMING] = {0.54, 0.46},
    [CP_WINDOW_BLACKMAN] = {0.42, 0.5, 0.08},
    [CP_WINDOW_BLACKMAN_HARRIS] = {0.35875, 0.48829, 0.14128, 0.01168},
    [CP_WINDOW_NUTTALL] = {0.3635819, 0.4891775, 0.1365995, 0.0106411},
    [CP_WINDOW_FLAT_TOP] = {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368},
};

/// `cosine` is that of the first harmonic, from which the others follow.
static double cosine_sum(const double* terms, double cosine) {
  double sum = terms[0];
  double lower = 1;
  double harmonic = cosine;
  for (int k = 1; k < MAX_TERMS && terms[k] > 0; ++k) {
    sum += terms[k] * harmonic;
    const double higher = 2 * cosine * harmonic - lower;
    lower = harmonic;
    harmonic = higher;
  }
  return sum;
}

CpStatus cp_window_check(CpWindow window, double parameter, CpError* error) {
  if ((unsigned)window > CP_WINDOW_GAUSSIAN) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "there is no window number %d", (int)window);
  }
  if (window == CP_WINDOW_TUKEY && !(parameter >= 0 && parameter <= 1)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "a Tukey window's taper must be from 0 to 1, not %g",
                   parameter);
  }
  if (window == CP_WINDOW_KAISER && !(parameter >= 0 && parameter <= MAX_BETA)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "a Kaiser window's beta must be from 0 to %d, not %g",
                   MAX_BETA, parameter);
  }
  if (window == CP_WINDOW_GAUSSIAN && !(parameter > 0)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "a Gaussian window's deviation must be above 0, not %g",
                   parameter);
  }
  return CP_OK;
}

/// `from_middle` is 1 at the ends, and `cosine` that of pi times as much.
static double weight(CpWindow window, double parameter, int length, double from_middle,
                     double cosine) {
  const double from_end = 1 - from_middle;
  switch (window) {
  case CP_WINDOW_TUKEY:
    return from_end < parameter ? 0.5 - 0.5 * cos(M_PI * from_end / parameter) : 1;
  case CP_WINDOW_BARTLETT:
    return from_end;
  case CP_WINDOW_KAISER:
    return bessel_i0(parameter * parameter * (1 - from_middle * from_middle)) /
           bessel_i0(parameter * parameter);
  case CP_WINDOW_GAUSSIAN:
    return exp(-0.5 * pow(0.5 * length * from_middle / parameter, 2));
  default:
    return cosine_sum(COSINE_TERMS[window], cosine);
  }
}

// For a long window on a short signal, a call of cos() for each weight would take a third of the
// time, so a point is turned around the circle instead.
void cp_window_fill(CpWindow window, double parameter, int length, float* weights) {
  const double step = 2.0 / length;
  const double step_x = cos(M_PI * step);
  const double step_y = sin(M_PI * step);
  double x = -1;
  double y = 0;
  for (int n = 0; n <= length / 2; ++n) {
    weights[n] = length > 1 ? (float)weight(window, parameter, length, fabs(1 - n * step), x) : 1;
    weights[n ? length - n : 0] = weights[n];
    const double next_x = x * step_x - y * step_y;
    y = x * step_y + y * step_x;
    x = next_x;
  }
}

#include "tests/arrays/spectrogram/reference.h"

#include "gpu/arrays/spectrogram/window.h"
#include "tests/harness.h"
#include "tests/support/random.h"
#include "tests/support/require.h"

#include <complex.h>

enum {
  MAX_CHECKED = 40, // Bins or frames; of more, a spread that holds the first and the last
};

float* cp_test_signal(size_t n_samples, unsigned seed) {
  CpRandom random = cp_random(seed);
  float* const samples = cp_allocate(n_samples, sizeof *samples);
  for (size_t n = 0; n < n_samples; ++n) {
    samples[n] = (float)(4 * cp_random_uniform(&random) - 3 + 3.0 * (double)n / (double)n_samples);
  }
  return samples;
}

CpSpectrogram* cp_test_plan(const CpSpectrogramOptions* options) {
  CpSpectrogram* plan = NULL;
  CpError error;
  if (cp_spectrogram_new(options, &plan, &error) != CP_OK) {
    CP_FAIL_TEST("%s", error.message);
  }
  return plan;
}

float* cp_test_levels(CpSpectrogram* plan, const float* samples, size_t n_samples) {
  const size_t count = cp_spectrogram_bins(plan) * cp_spectrogram_frames(plan, n_samples);
  float* const levels = cp_allocate(count, sizeof *levels);
  memset(levels, 0x7F, count * sizeof *levels);
  CpError error;
  if (cp_spectrogram_run(plan, samples, n_samples, levels, NULL, &error) != CP_OK) {
    CP_FAIL_TEST("%s", error.message);
  }
  return levels;
}

/// Detrends a segment and applies the window. Returns the scale of its powers.
static double taper(const CpSpectrogramOptions* options, const float* window, const float* samples,
                    double* tapered) {
  const double middle = (options->segment - 1) / 2.0;
  double mean = 0;
  double moment = 0;
  double inertia = 0;
  for (int n = 0; n < options->segment && options->detrend != CP_DETREND_NONE; ++n) {
    mean += (double)samples[n] / options->segment;
    moment += samples[n] * (n - middle);
    inertia += (n - middle) * (n - middle);
  }
  const double slope = options->detrend == CP_DETREND_LINEAR && inertia > 0 ? moment / inertia : 0;
  double sum = 0;
  double squares = 0;
  for (int n = 0; n < options->segment; ++n) {
    const double weight = window[n];
    tapered[n] = weight * (samples[n] - mean - slope * (n - middle));
    sum += weight;
    squares += weight * weight;
  }
  return options->scaling == CP_SCALING_DENSITY    ? 1 / (options->rate_hz * squares)
         : options->scaling == CP_SCALING_SPECTRUM ? 1 / (sum * sum)
                                                   : 1;
}

static double magnitude(const CpSpectrogramOptions* options, const double* tapered, size_t bin) {
  const double complex step = cexp(-2 * M_PI * I * (double)bin / options->fft_size);
  double complex sum = 0;
  for (int n = options->segment - 1; n >= 0; --n) {
    sum = sum * step + tapered[n];
  }
  const bool is_doubled =
      options->scaling != CP_SCALING_POWER && bin > 0 && 2 * bin != (size_t)options->fft_size;
  return cabs(sum) * (is_doubled ? M_SQRT2 : 1);
}

static size_t spread(size_t i, size_t count) {
  return count <= MAX_CHECKED ? i : i * (count - 1) / (MAX_CHECKED - 1);
}

void cp_assert_spectrogram(const CpSpectrogram* plan, const float* samples, size_t n_samples,
                           const float* levels) {
  const CpSpectrogramOptions* const options = cp_spectrogram_options(plan);
  const size_t n_bins = cp_spectrogram_bins(plan);
  const size_t n_frames = cp_spectrogram_frames(plan, n_samples);
  double* const tapered = cp_allocate((size_t)options->segment, sizeof *tapered);
  float* const window = cp_allocate((size_t)options->segment, sizeof *window);
  cp_window_fill(options->window, options->window_parameter, options->segment, window);
  for (size_t j = 0; j < n_frames && j < MAX_CHECKED; ++j) {
    const size_t frame = spread(j, n_frames);
    const size_t start = frame * (size_t)(options->segment - options->overlap);
    const double scale = taper(options, window, samples + start, tapered);
    for (size_t k = 0; k < n_bins && k < MAX_CHECKED; ++k) {
      const size_t bin = spread(k, n_bins);
      const double found = sqrt(levels[bin * n_frames + frame] / scale);
      const double expected = magnitude(options, tapered, bin);
      // Rounding errors add up at random, but for those of the mean, which are all alike.
      const double tolerance = 5e-6 * sqrt(options->segment) + 3e-7 * options->segment;
      if (!(fabs(found - expected) <= tolerance + 1e-6 * expected)) {
        CP_FAIL_TEST("segment %d, FFT %d: bin %zu of frame %zu has magnitude %.9g, not %.9g",
                     options->segment, options->fft_size, bin, frame, found, expected);
      }
    }
  }
  free(window);
  free(tapered);
}

#include "gpu/arrays/clean/noise.h"

#include "base/search.h"

#include <stdlib.h>

#define MAD_TO_SD 1.4826F // For a Gaussian

enum {
  SIGN_SHARE = 20, ///< An image is noisy if each sign has one pixel in so many
};

static float median(float* values, size_t count) {
  qsort(values, count, sizeof *values, cp_compare_floats);
  return count ? values[count / 2] : 0;
}

static bool share_a_factor(size_t a, size_t b) {
  while (b) {
    const size_t rest = a % b;
    a = b, b = rest;
  }
  return a > 1;
}

/// Returns how many it took.
static size_t sample(const CpClean* plan, const float* image, float* samples) {
  size_t stride = cp_clean_pixels(plan) / CP_CLEAN_NOISE_SAMPLES + 1;
  while (share_a_factor(stride, plan->options.width)) { // Or some columns would never be seen
    ++stride;
  }
  const size_t count = howmany(cp_clean_pixels(plan), stride);
  plan->back_end->copy(plan->workspace, samples, image, count, stride);
  (void)plan->back_end->wait(plan->workspace, NULL); // The run's last wait reports any failure
  return count;
}

/// Exact zeros are padding in a noisy image, as around a mosaic. In any other they are its sky.
static bool is_noisy(const float* dirty, size_t count) {
  size_t n_below = 0;
  size_t n_above = 0;
  for (size_t i = 0; i < count; ++i) {
    n_below += dirty[i] < 0;
    n_above += dirty[i] > 0;
  }
  return MIN(n_below, n_above) > count / SIGN_SHARE;
}

float cp_clean_noise(CpClean* plan) {
  float* const dirty = plan->samples[0];
  float* const samples = plan->samples[1];
  const size_t n_taken = sample(plan, plan->dirty, dirty);
  sample(plan, plan->residual, samples);
  const bool skips_zeros = is_noisy(dirty, n_taken);
  size_t count = 0;
  for (size_t i = 0; i < n_taken; ++i) {
    samples[count] = samples[i];
    count += isfinite(samples[i]) && !(skips_zeros && dirty[i] == 0);
  }
  const float middle = median(samples, count);
  for (size_t i = 0; i < count; ++i) {
    samples[i] = fabsf(samples[i] - middle);
  }
  return MAD_TO_SD * median(samples, count);
}

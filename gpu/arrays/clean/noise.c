#include "gpu/arrays/clean/noise.h"

#define MAD_TO_SD 1.4826F // For a Gaussian
#define LAG_BEAMS 1.5     // Nearer pixels share their noise, and farther ones not their emission

enum {
  SIGN_SHARE = 20, ///< An image is noisy if each sign has one pixel in so many
};

/// Hoare's selection. A sort would take as long as the rest of a small image's cycle.
static float median(float* values, int count) {
  const int middle = count / 2;
  for (int low = 0, high = count - 1; low < high;) {
    const float pivot = values[middle];
    int i = low;
    int j = high;
    while (i <= j) {
      if (values[i] < pivot) {
        ++i;
      } else if (values[j] > pivot) {
        --j;
      } else {
        const float lesser = values[j];
        values[j--] = values[i];
        values[i++] = lesser;
      }
    }
    low = j < middle ? i : low;
    high = middle < i ? j : high;
  }
  return count ? values[middle] : 0;
}

static bool share_a_factor(size_t a, size_t b) {
  while (b) {
    const size_t rest = a % b;
    a = b, b = rest;
  }
  return a > 1;
}

/// Samples the dirty image, and the residual there and a lag to either side. Returns how many.
static size_t sample(CpClean* plan) {
  const size_t width = plan->options.width;
  const size_t height = plan->options.height;
  const size_t lag =
      (size_t)fmin(ceil(LAG_BEAMS * plan->info.beam.major), (double)MAX(width, height) / 4);
  const size_t step = height > width ? lag * width : lag; // Along the longer side
  const size_t n_pixels = width * height - 2 * step;
  size_t stride = n_pixels / CP_CLEAN_NOISE_SAMPLES + 1;
  while (share_a_factor(stride, width)) { // Or some columns would never be seen
    ++stride;
  }
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the stride starts at 1, and only grows
  const size_t count = howmany(n_pixels, stride);
  plan->back_end->copy(plan->workspace, plan->samples[0], plan->dirty + step, count, stride);
  for (size_t i = 0; i < 3; ++i) {
    plan->back_end->copy(plan->workspace, plan->samples[1 + i], plan->residual + i * step, count,
                         stride);
  }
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
  const size_t n_taken = sample(plan);
  const float* const dirty = plan->samples[0];
  const bool skips_zeros = is_noisy(dirty, n_taken);
  float* const sizes = plan->samples[1];
  int count = 0;
  for (size_t i = 0; i < n_taken; ++i) {
    sizes[count] = fabsf(plan->samples[1][i] - 2 * plan->samples[2][i] + plan->samples[3][i]);
    count += isfinite(sizes[count]) && !(skips_zeros && dirty[i] == 0);
  }
  return MAD_TO_SD * median(sizes, count) / sqrtf(1 + 4 + 1); // The squares of the three weights
}

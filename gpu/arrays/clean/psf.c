#include "gpu/arrays/clean/psf.h"

#include <stdlib.h>

/// Of a row's pixels from `left` up to `right`. Blanks count as 0.
CP_VECTORISED static float largest_in_row(const CpCleanSource* psf, int y, int left, int right) {
  const float* const row = psf->pixels + (ptrdiff_t)y * psf->width;
  int32_t largest = 0;
  for (int x = left; x < right; ++x) {
    const int32_t bits = cp_bits(row[x]) & INT32_MAX;
    const int32_t magnitude = bits < cp_bits(INFINITY) ? bits : 0;
    largest = MAX(largest, magnitude);
  }
  return cp_from_bits(largest);
}

static float find_origin(CpCleanSource* psf) {
  float peak = 0;
  int distance = 0;
  for (int y = 0; y < psf->height; ++y) {
    const float largest = largest_in_row(psf, y, 0, psf->width);
    for (int x = 0; largest > 0 && largest >= fabsf(peak) && x < psf->width; ++x) {
      const float value = psf->pixels[(ptrdiff_t)y * psf->width + x];
      const int away = abs(x - psf->width / 2) + abs(y - psf->height / 2);
      if (fabsf(value) == largest && (largest > fabsf(peak) || away < distance)) {
        peak = value, distance = away, psf->origin_x = x, psf->origin_y = y;
      }
    }
  }
  return peak;
}

CP_VECTORISED static void divide(float* pixels, size_t count, float peak) {
  for (size_t i = 0; i < count; ++i) {
    pixels[i] = (isfinite(pixels[i]) ? pixels[i] : 0) / peak;
  }
}

float cp_clean_psf_normalise(float* pixels, CpCleanSource* psf) {
  const float peak = find_origin(psf);
  divide(pixels, (size_t)psf->width * (size_t)psf->height, peak);
  return peak;
}

float cp_clean_psf_beyond(const CpCleanSource* psf, int patch) {
  const int reach = (patch - 1) / 2;
  float largest = 0;
  for (int y = 0; y < psf->height; ++y) {
    const int left = abs(y - psf->origin_y) > reach ? psf->width : psf->origin_x - reach;
    largest = cp_max(largest, largest_in_row(psf, y, 0, left));
    largest =
        cp_max(largest, largest_in_row(psf, y, MAX(left, psf->origin_x + reach + 1), psf->width));
  }
  return largest;
}

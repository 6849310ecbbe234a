#include "gpu/arrays/clean/psf.h"

#include <stdlib.h>

#define MAX_ASYMMETRY 0.1F // Of the peak, between its two neighbours in a whole lobe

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

static void reverse(float* values, size_t count) {
  for (size_t i = 0; i < count / 2; ++i) {
    const float first = values[i];
    values[i] = values[count - 1 - i];
    values[count - 1 - i] = first;
  }
}

/// Moves each value `shift` places on, and those from the end to the start.
static void roll(float* values, size_t count, size_t shift) {
  reverse(values, count);
  reverse(values, shift);
  reverse(values + shift, count - shift);
}

/// How far to roll an axis whose peak is at one end and whose lobe goes on at the other; or 0.
/// `line` passes through the peak, and its pixels are `step` apart.
static int unwrapping_shift(const float* line, ptrdiff_t step, int length, int origin) {
  const float asymmetry =
      fabsf(line[(origin + 1) % length * step] - line[(origin + length - 1) % length * step]);
  const bool is_at_an_end = origin == 0 || origin == length - 1;
  return length > 2 && is_at_an_end && asymmetry < MAX_ASYMMETRY ? length / 2 : 0;
}

static void unwrap(float* pixels, CpCleanSource* psf) {
  const size_t width = (size_t)psf->width;
  const int right =
      unwrapping_shift(pixels + (size_t)psf->origin_y * width, 1, psf->width, psf->origin_x);
  const int down = unwrapping_shift(pixels + psf->origin_x, psf->width, psf->height, psf->origin_y);
  for (size_t y = 0; right && y < (size_t)psf->height; ++y) {
    roll(pixels + y * width, width, (size_t)right);
  }
  if (down) {
    roll(pixels, width * (size_t)psf->height, width * (size_t)down);
  }
  psf->origin_x = (psf->origin_x + right) % psf->width;
  psf->origin_y = (psf->origin_y + down) % psf->height;
}

float cp_clean_psf_normalise(float* pixels, CpCleanSource* psf) {
  const float peak = find_origin(psf);
  divide(pixels, (size_t)psf->width * (size_t)psf->height, peak);
  unwrap(pixels, psf);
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

// CLEAN's arithmetic, for both back ends.
#ifndef COLLAPARTE_GPU_ARRAYS_CLEAN_FORMULAS_H
#define COLLAPARTE_GPU_ARRAYS_CLEAN_FORMULAS_H

#include "collaparte/clean.h"
#include "gpu/formula.h"

#include <sys/param.h>

// Convolution

typedef enum {
  CP_READ_VALUE,   ///< A blank counts as 0
  CP_READ_SUPPORT, ///< 1 where the value is positive
  CP_READ_MASKED,  ///< 1 at a blank or outside the mask
} CpCleanReading;

/// An image on its way into a transform's grid.
typedef struct {
  const float* pixels;
  int width, height;
  int origin_x, origin_y; ///< The pixel that goes to (0, 0)
  bool is_kernel; ///< If so it wraps around, and loses what is over half the grid from its origin
  CpCleanReading reading;
  const float* mask; ///< May be NULL
} CpCleanSource;

/// An image on its way out: factor × the convolution + base_factor × base.
typedef struct {
  float* pixels;
  int width, height, pitch;
  int grid_x, grid_y; ///< Where its first pixel lies in the grid; may be negative
  float factor;
  const float* base; ///< May be NULL
  int base_pitch;
  float base_factor;
  bool makes_mask; ///< Gives NaN where that is over 1/2, and 0 elsewhere
  bool keeps_mask; ///< Leaves any NaN that is already there
} CpCleanSink;

/// For `i` from -size to below 2 × size.
CP_FORMULA int cp_clean_wrap(int i, int size) {
  return i < 0 ? i + size : i >= size ? i - size : i;
}

/// The row or column of a source that lands on `place` in the grid, or -1.
CP_FORMULA int cp_clean_unwrap(int place, int grid, int origin, int size, bool is_kernel) {
  const int i = origin + (is_kernel && 2 * place >= grid ? place - grid : place);
  return i >= 0 && i < size ? i : -1;
}

CP_FORMULA int cp_clean_source_x(const CpCleanSource* source, int place, int grid_width) {
  return cp_clean_unwrap(place, grid_width, source->origin_x, source->width, source->is_kernel);
}

CP_FORMULA int cp_clean_source_y(const CpCleanSource* source, int place, int grid_height) {
  return cp_clean_unwrap(place, grid_height, source->origin_y, source->height, source->is_kernel);
}

CP_FORMULA float cp_clean_read(const CpCleanSource* source, int x, int y) {
  const size_t i = (size_t)y * (size_t)source->width + (size_t)x;
  const float value = source->pixels[i];
  if (source->reading == CP_READ_MASKED) {
    return (float)(!isfinite(value) || (source->mask && !(fabsf(source->mask[i]) > 0)));
  }
  return source->reading == CP_READ_SUPPORT ? (float)(value > 0) : isfinite(value) ? value : 0;
}

CP_FORMULA void cp_clean_multiply(float* real, float* imaginary, float by_real,
                                  float by_imaginary) {
  const float product = *real * by_real - *imaginary * by_imaginary;
  *imaginary = *real * by_imaginary + *imaginary * by_real;
  *real = product;
}

CP_FORMULA void cp_clean_write(const CpCleanSink* sink, int x, int y, float convolved) {
  float* const pixel = sink->pixels + (ptrdiff_t)y * sink->pitch + x;
  float value = sink->factor * convolved;
  if (sink->base) {
    value += sink->base_factor * sink->base[(ptrdiff_t)y * sink->base_pitch + x];
  }
  if (sink->makes_mask) {
    value = value > 0.5F ? NAN : 0;
  }
  *pixel = sink->keeps_mask && isnan(*pixel) ? NAN : value;
}

// The loop

enum {
  CP_CLEAN_PITCH_STEP = 128, ///< A plane's pitch and rows are multiples of these
  CP_CLEAN_ROWS_STEP = 16,
  CP_CLEAN_MAX_BATCH = 2048, ///< Iterations between two looks from the host
};

/// The residual as each scale sees it, weighted so that the largest magnitude is the best
/// component. NaN marks where none may go, so the loop reads neither mask nor bounds.
typedef struct {
  float* planes;
  int n_scales, width, height, pitch, rows;
  const float* cross; ///< The lower triangle of PSF * shape * shape
  int cross_width, cross_height;
  int cross_x, cross_y;                                  ///< The centre of a cross term
  float steps[CP_CLEAN_MAX_SCALES][CP_CLEAN_MAX_SCALES]; ///< Of a peak in [s], to take from [t]

  float* model;
  const float* shapes[CP_CLEAN_MAX_SCALES]; ///< Squares of side 2 × reach + 1, that sum to 1
  int reaches[CP_CLEAN_MAX_SCALES];
  float fluxes[CP_CLEAN_MAX_SCALES]; ///< What a peak of 1 adds to the model
} CpCleanField;

typedef struct {
  int scale, x, y;
  float value;
} CpCleanPeak;

/// When the loop ends, and how far it got.
typedef struct {
  int limit;
  float floor;
  float rise;   ///< A peak this many times the lowest is divergence
  float lowest; ///< Of the peaks so far
  int count;
  float peak; ///< The magnitude that ended the batch; negative if there is no place at all
} CpCleanBatch;

/// A pixel of the planes, as a number whose order is that of magnitude and then of reading.
/// From the top: 31 bits of magnitude, 31 of index counted down, the sign, and one to spare.
typedef unsigned long long CpCleanKey;

/// Ordered as |value| is, from 1 on. A NaN gives 0.
CP_FORMULA int32_t cp_clean_magnitude(float value) {
  const int32_t bits = cp_bits(value) & INT32_MAX;
  return bits > cp_bits(INFINITY) ? 0 : bits + 1;
}

CP_FORMULA CpCleanKey cp_clean_key(float value, int index) {
  return (CpCleanKey)cp_clean_magnitude(value) << 33U | (CpCleanKey)(INT32_MAX - index) << 2U |
         (value < 0 ? 2U : 0U);
}

CP_FORMULA float cp_clean_key_magnitude(CpCleanKey key) {
  return key >> 33U ? cp_from_bits((int32_t)(key >> 33U) - 1) : -1;
}

CP_FORMULA CpCleanPeak cp_clean_key_peak(const CpCleanField* field, CpCleanKey key) {
  const int index = INT32_MAX - (int)(key >> 2U & INT32_MAX);
  const int row = index / field->pitch;
  const float magnitude = cp_clean_key_magnitude(key);
  const CpCleanPeak peak = {row / field->rows, index % field->pitch, row % field->rows,
                            key & 2U ? -magnitude : magnitude};
  return peak;
}

CP_FORMULA bool cp_clean_diverges(const CpCleanBatch* batch) {
  return batch->peak > batch->rise * batch->lowest;
}

/// Takes note of the best pixel, and tells whether to make a component of it.
CP_FORMULA bool cp_clean_goes_on(CpCleanBatch* batch, CpCleanKey best) {
  batch->peak = cp_clean_key_magnitude(best);
  batch->lowest = cp_min(batch->lowest, batch->peak);
  return batch->count < batch->limit && batch->peak > batch->floor && !cp_clean_diverges(batch);
}

CP_FORMULA const float* cp_clean_cross(const CpCleanField* field, int s, int t) {
  const int pair = s > t ? s * (s + 1) / 2 + t : t * (t + 1) / 2 + s;
  return field->cross + (ptrdiff_t)pair * field->cross_width * field->cross_height;
}

/// What a component adds to the model at a pixel.
CP_FORMULA float cp_clean_component(const CpCleanField* field, CpCleanPeak peak, int x, int y) {
  const int reach = field->reaches[peak.scale];
  const int side = 2 * reach + 1;
  const int u = x - peak.x + reach;
  const int v = y - peak.y + reach;
  return u >= 0 && u < side && v >= 0 && v < side
             ? peak.value * field->fluxes[peak.scale] * field->shapes[peak.scale][v * side + u]
             : 0;
}

#endif

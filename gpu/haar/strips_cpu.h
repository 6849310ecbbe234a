// One step of the Haar transform over rows of cells, on one core.
#ifndef COLLAPARTE_GPU_HAAR_STRIPS_CPU_H
#define COLLAPARTE_GPU_HAAR_STRIPS_CPU_H

#include "gpu/haar/pyramid.h"
#include "gpu/memory.h"

enum {
  MIN_STRIP_WIDTH = 16, ///< Narrower rows are too short for vectors
  LINE_VALUES = CP_CACHE_LINE / sizeof(float),
  AHEAD_VALUES = 256, ///< So far ahead are details fetched, at least
};

/// A row of cells: its samples, and its coefficients by quarter. Where the array's last row has no
/// partner, `bottom`, `c` and `d` are spare memory, or copies.
typedef struct {
  float *top, *bottom;
  float *a, *b, *c, *d;
  size_t width; ///< In samples
  float scale;
} Strip;

CP_FORMULA void split_strip(Strip s) {
  const size_t pairs = s.width / 2;
#pragma omp simd
  for (size_t i = 0; i < pairs; ++i) {
    const CpHaarCell cell = cp_haar_mix(
        (CpHaarCell){s.top[2 * i], s.top[2 * i + 1], s.bottom[2 * i], s.bottom[2 * i + 1]},
        s.scale);
    s.a[i] = cell.a;
    s.b[i] = cell.b;
    s.c[i] = cell.c;
    s.d[i] = cell.d;
  }
}

CP_FORMULA void merge_strip(Strip s) {
  const size_t pairs = s.width / 2;
#pragma omp simd
  for (size_t i = 0; i < pairs; ++i) {
    const CpHaarCell cell = cp_haar_mix((CpHaarCell){s.a[i], s.b[i], s.c[i], s.d[i]}, s.scale);
    s.top[2 * i] = cell.a;
    s.top[2 * i + 1] = cell.b;
    s.bottom[2 * i] = cell.c;
    s.bottom[2 * i + 1] = cell.d;
  }
}

/// Cell `i` alone. The last of an odd width has no right half.
CP_FORMULA void take_cell(Strip s, size_t i, bool has_right, bool inverse) {
  float* const top = s.top + 2 * i;
  float* const bottom = s.bottom + 2 * i;
  if (inverse) {
    const CpHaarCell cell = cp_haar_mix(
        (CpHaarCell){s.a[i], has_right ? s.b[i] : 0, s.c[i], has_right ? s.d[i] : 0}, s.scale);
    top[has_right] = cell.b, bottom[has_right] = cell.d;
    top[0] = cell.a, bottom[0] = cell.c;
  } else {
    const CpHaarCell cell =
        cp_haar_mix((CpHaarCell){top[0], top[has_right], bottom[0], bottom[has_right]}, s.scale);
    s.a[i] = cell.a, s.c[i] = cell.c;
    if (has_right) {
      s.b[i] = cell.b, s.d[i] = cell.d;
    }
  }
}

/// The distances from a strip to the next.
typedef struct {
  size_t samples, sums, details;
} Pitches;

CP_FORMULA Strip strip_below(Strip s, Pitches down, size_t count) {
  s.top += count * down.samples, s.bottom += count * down.samples, s.a += count * down.sums;
  s.b += count * down.details, s.c += count * down.details, s.d += count * down.details;
  return s;
}

CP_FORMULA void take_narrow_strips(Strip s, Pitches down, size_t count, bool inverse) {
  for (size_t row = 0; row < count; ++row, s = strip_below(s, down, 1)) {
    __builtin_prefetch(s.top + 2 * AHEAD_VALUES);
    __builtin_prefetch(s.b + AHEAD_VALUES);
    __builtin_prefetch(s.c + AHEAD_VALUES);
    CP_UNROLLED
    for (size_t i = 0; i < MIN_STRIP_WIDTH / 2; ++i) {
      if (i == s.width / 2) {
        break;
      }
      take_cell(s, i, true, inverse);
    }
    if (s.width % 2) {
      take_cell(s, s.width / 2, false, inverse);
    }
  }
}

CP_FORMULA void fetch(Strip s, bool samples, bool details) {
  for (size_t i = 0; samples && i < s.width; i += LINE_VALUES) {
    __builtin_prefetch(s.top + i), __builtin_prefetch(s.bottom + i);
  }
  for (size_t i = 0; details && i < s.width / 2; i += LINE_VALUES) {
    __builtin_prefetch(s.b + i), __builtin_prefetch(s.c + i), __builtin_prefetch(s.d + i);
  }
}

typedef enum {
  FETCH_NOTHING,
  FETCH_OUTPUT, ///< Just before it is written: a store across two lines is slow unless both are at
                ///< hand
  FETCH_AHEAD,  ///< From memory: a core foresees few of so many streams by itself
} Fetching;

CP_FORMULA void take_wide_strips(Strip s, Pitches down, size_t count, Fetching fetching,
                                 bool inverse) {
  const size_t ahead = count > 1 ? AHEAD_VALUES / down.details + 1 : 0;
  for (size_t row = 0; row < count; ++row, s = strip_below(s, down, 1)) {
    if (fetching == FETCH_AHEAD) {
      fetch(strip_below(s, down, ahead), true, true);
    } else if (fetching == FETCH_OUTPUT) {
      fetch(s, inverse, !inverse);
    }
    if (inverse) {
      merge_strip(s);
    } else {
      split_strip(s);
    }
    if (s.width % 2) {
      take_cell(s, s.width / 2, false, inverse);
    }
  }
}

CP_FORMULA void take_strips(Strip s, Pitches down, size_t count, Fetching fetching, bool inverse) {
  if (s.width < MIN_STRIP_WIDTH) {
    take_narrow_strips(s, down, count, inverse);
  } else {
    take_wide_strips(s, down, count, fetching, inverse);
  }
}

#endif

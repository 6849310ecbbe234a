// One step of the Haar transform over rows of cells, on one core.
#ifndef COLLAPARTE_GPU_ARRAYS_HAAR_STRIPS_CPU_H
#define COLLAPARTE_GPU_ARRAYS_HAAR_STRIPS_CPU_H

#include "base/memory.h"
#include "gpu/arrays/haar/pyramid.h"

enum {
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

/// The last cell of an odd width, which has no right half.
CP_FORMULA void take_last_cell(Strip s, bool inverse) {
  const size_t i = s.width / 2;
  float* const top = s.top + 2 * i;
  float* const bottom = s.bottom + 2 * i;
  if (inverse) {
    const CpHaarCell cell = cp_haar_mix((CpHaarCell){s.a[i], 0, s.c[i], 0}, s.scale);
    *top = cell.a, *bottom = cell.c;
  } else {
    const CpHaarCell cell = cp_haar_mix((CpHaarCell){*top, *top, *bottom, *bottom}, s.scale);
    s.a[i] = cell.a, s.c[i] = cell.c;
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

/// A line that is to be written is also taken from the other cores' caches, many at a time, where
/// stores would wait for one after the other.
CP_FORMULA void fetch_line(const float* value, bool to_write) {
#ifdef __x86_64__ // No level of that architecture lets the compiler choose this instruction
  if (to_write) {
    __asm__("prefetchw (%0)" : : "r"(value));
    return;
  }
#endif
  (void)to_write;
  __builtin_prefetch(value);
}

CP_FORMULA void fetch_samples(Strip s, bool to_write) {
  for (size_t i = 0; i < s.width; i += LINE_VALUES) {
    fetch_line(s.top + i, to_write), fetch_line(s.bottom + i, to_write);
  }
}

CP_FORMULA void fetch_details(Strip s, bool to_write) {
  for (size_t i = 0; i < s.width / 2; i += LINE_VALUES) {
    fetch_line(s.b + i, to_write), fetch_line(s.c + i, to_write), fetch_line(s.d + i, to_write);
  }
}

/// Where a strip's values are likely to be.
typedef enum {
  AT_HAND,
  IN_CACHES, ///< Of any of the cores
  IN_MEMORY, ///< From where a core foresees few of so many streams by itself
} Residence;

CP_FORMULA void take_strips(Strip s, Pitches down, size_t count, Residence residence,
                            bool inverse) {
  const size_t ahead = count > 1 ? AHEAD_VALUES / down.details + 1 : 0;
  for (size_t row = 0; row < count; ++row, s = strip_below(s, down, 1)) {
    if (residence == IN_MEMORY) {
      fetch_samples(strip_below(s, down, ahead), inverse);
      fetch_details(strip_below(s, down, ahead), !inverse);
    } else if (residence == IN_CACHES && inverse) {
      fetch_samples(s, true);
    } else if (residence == IN_CACHES) {
      fetch_details(s, true);
    }
    if (inverse) {
      merge_strip(s);
    } else {
      split_strip(s);
    }
    if (s.width % 2) {
      take_last_cell(s, inverse);
    }
  }
}

#endif

// Each sample is a spectrum of length 1. A pass joins spectra into ones `radix` times as long,
// until one is left. Only their lower halves are kept, since the upper halves mirror them.
#include "gpu/spectrogram/abreast_cpu.h"

#include "gpu/formula.h"
#include "gpu/spectrogram/chirp_cpu.h"

#include <stdlib.h>

typedef float Lanes __attribute__((vector_size(CP_ABREAST_FRAMES * sizeof(float))));

typedef struct {
  Lanes re, im;
} Point;

typedef struct {
  float re, im;
} Turn;

struct CpAbreast {
  size_t size;
  Turn turns[]; ///< e^(-2 pi i n / size)
};

/// Each array has a row for each bin, and a column for each spectrum.
typedef struct {
  Point *from, *to;
  size_t length; ///< Of the spectra that it joins
  size_t count;  ///< Of those that it makes
} Pass;

CpAbreast* cp_abreast_new(int size) {
  CpAbreast* const fft = malloc(sizeof *fft + (size_t)size * sizeof(Turn));
  if (fft) {
    fft->size = (size_t)size;
    for (int n = 0; n <= size / 2; ++n) {
      const Turn turn = {(float)cos(2 * M_PI * n / size), (float)-sin(2 * M_PI * n / size)};
      fft->turns[n] = turn;
      fft->turns[(size - n) % size] = (Turn){turn.re, -turn.im};
    }
  }
  return fft;
}

size_t cp_abreast_work_values(int size) {
  return 2 * (size_t)size * sizeof(Point) / sizeof(float);
}

CP_FORMULA Point turned(const Point* point, Turn turn) {
  return (Point){point->re * turn.re - point->im * turn.im,
                 point->re * turn.im + point->im * turn.re};
}

/// Makes all the bins that come from bin `k` of the parts of one spectrum. Parts n and radix - n
/// turn by opposite angles, so their sum and difference serve two bins, of which one is mirrored.
CP_FORMULA void join_bins(const CpAbreast* fft, Pass pass, size_t radix, size_t spectrum,
                          size_t k) {
  const Point* const parts = pass.from + k * radix * pass.count + spectrum;
  Point* const bins = pass.to + spectrum;
  Point sums[CP_MAX_QUICK_FACTOR / 2 + 1];
  Point differences[CP_MAX_QUICK_FACTOR / 2 + 1];
  const Point first = {parts->re, parts->im};
  Point total = first;
  for (size_t n = 1; n <= radix / 2; ++n) {
    const size_t up = n * pass.count;
    const size_t down = (radix - n) * pass.count;
    const Point a = turned(parts + up, fft->turns[up * k]);
    const Point b = turned(parts + down, fft->turns[down * k]);
    sums[n] = (Point){a.re + b.re, a.im + b.im};
    differences[n] = (Point){a.re - b.re, a.im - b.im};
    total.re += sums[n].re, total.im += sums[n].im;
  }
  bins[k * pass.count] = total;
  for (size_t q = 1; q <= radix / 2; ++q) {
    Point even = first;
    Point odd = {{0}, {0}};
    for (size_t n = 1, steps = q; n <= radix / 2;
         ++n, steps += q - (steps + q < radix ? 0 : radix)) {
      const Turn turn = fft->turns[steps * pass.length * pass.count];
      even.re += turn.re * sums[n].re, even.im += turn.re * sums[n].im;
      odd.re -= turn.im * differences[n].im, odd.im += turn.im * differences[n].re;
    }
    bins[(q * pass.length - k) * pass.count] = (Point){even.re - odd.re, odd.im - even.im};
    bins[(q * pass.length + k) * pass.count] = (Point){even.re + odd.re, even.im + odd.im};
  }
}

CP_FORMULA void join(const CpAbreast* fft, Pass pass, size_t radix) {
  for (size_t k = 0; k <= pass.length / 2; ++k) {
    for (size_t spectrum = 0; spectrum < pass.count; ++spectrum) {
      join_bins(fft, pass, radix, spectrum, k);
    }
  }
}

CP_VECTORISED static void take_passes(const CpAbreast* fft, float* frames, size_t pitch,
                                      Point* work) {
  Pass pass = {work, work + fft->size, 1, fft->size};
  for (size_t n = 0; n < fft->size; ++n) {
    Lanes samples = {0};
    for (size_t frame = 0; frame < CP_ABREAST_FRAMES; ++frame) {
      samples[frame] = frames[frame * pitch + n];
    }
    work[n] = (Point){samples, {0}};
  }
  for (size_t radix = 3; pass.count > 1; radix += 2) {
    while (pass.count % radix == 0) {
      pass.count /= radix;
      switch (radix) { // The common ones are unrolled
      case 3:
        join(fft, pass, 3);
        break;
      case 5:
        join(fft, pass, 5);
        break;
      case 7:
        join(fft, pass, 7);
        break;
      default:
        join(fft, pass, radix);
      }
      pass = (Pass){pass.to, pass.from, pass.length * radix, pass.count};
    }
  }
  for (size_t k = 0; k <= fft->size / 2; ++k) {
    for (size_t frame = 0; frame < CP_ABREAST_FRAMES; ++frame) {
      frames[frame * pitch + 2 * k] = pass.from[k].re[frame];
      frames[frame * pitch + 2 * k + 1] = pass.from[k].im[frame];
    }
  }
}

void cp_abreast_transform(const CpAbreast* fft, float* frames, size_t pitch, float* work) {
  take_passes(fft, frames, pitch, (Point*)work);
}

// An FFT of several real frames abreast, one in each lane of a vector. Lanes never mix, so neither
// do frames. The table holds a whole circle of turns.
//
// Each sample is a spectrum of length 1. A pass joins spectra into ones `radix` times as long,
// until one is left. Only their lower halves are kept, since the upper halves mirror them.
#include "gpu/arrays/spectrogram/transform_cpu.h"

enum {
  LANES = 8,
};

typedef float Lanes __attribute__((vector_size(LANES * sizeof(float))));

typedef struct {
  Lanes re, im;
} Point;

/// Each array has a row for each bin, and a column for each spectrum.
typedef struct {
  Point *from, *to;
  size_t length; ///< Of the spectra that it joins
  size_t count;  ///< Of those that it makes
} Pass;

static size_t table_points(size_t size) {
  return size;
}

static size_t work_points(size_t size) {
  return 2 * size * LANES;
}

static void prepare(CpTransform* fft, CpScratch scratch) {
  (void)scratch;
  for (size_t n = 0; n <= fft->size / 2; ++n) {
    fft->table[n] = cp_root_of_unity(n, fft->size);
    fft->table[(fft->size - n) % fft->size] = cp_conjugate(fft->table[n]);
  }
}

CP_FORMULA Point turned(const Point* point, CpComplex turn) {
  return (Point){point->re * turn.re - point->im * turn.im,
                 point->re * turn.im + point->im * turn.re};
}

/// Makes all the bins that come from bin `k` of the parts of one spectrum. Parts n and radix - n
/// turn by opposite angles, so their sum and difference serve two bins, of which one is mirrored.
CP_FORMULA void join_bins(const CpTransform* fft, Pass pass, size_t radix, size_t spectrum,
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
    const Point a = turned(parts + up, fft->table[up * k]);
    const Point b = turned(parts + down, fft->table[down * k]);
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
      const CpComplex turn = fft->table[steps * pass.length * pass.count];
      even.re += turn.re * sums[n].re, even.im += turn.re * sums[n].im;
      odd.re -= turn.im * differences[n].im, odd.im += turn.im * differences[n].re;
    }
    bins[(q * pass.length - k) * pass.count] = (Point){even.re - odd.re, odd.im - even.im};
    bins[(q * pass.length + k) * pass.count] = (Point){even.re + odd.re, even.im + odd.im};
  }
}

/// The same for a radix of 2.
CP_FORMULA void join_halves(const CpTransform* fft, Pass pass, size_t spectrum, size_t k) {
  const Point* const parts = pass.from + 2 * k * pass.count + spectrum;
  const Point odd = turned(parts + pass.count, fft->table[k * pass.count]);
  Point* const bins = pass.to + spectrum;
  bins[(pass.length - k) * pass.count] = (Point){parts->re - odd.re, odd.im - parts->im};
  bins[k * pass.count] = (Point){parts->re + odd.re, parts->im + odd.im};
}

CP_FORMULA void join(const CpTransform* fft, Pass pass, size_t radix) {
  for (size_t k = 0; k <= pass.length / 2; ++k) {
    for (size_t spectrum = 0; spectrum < pass.count; ++spectrum) {
      if (radix == 2) {
        join_halves(fft, pass, spectrum, k);
      } else {
        join_bins(fft, pass, radix, spectrum, k);
      }
    }
  }
}

CP_VECTORISED static const float* take_passes(const CpTransform* fft, CpScratch scratch) {
  const size_t pitch = fft->pitch;
  Point* const work = (Point*)scratch.work;
  float* const frames = scratch.frames;
  Pass pass = {work, work + fft->size, 1, fft->size};
  for (size_t n = 0; n < fft->size; ++n) {
    Lanes samples = {0};
    for (size_t frame = 0; frame < LANES; ++frame) {
      samples[frame] = frames[frame * pitch + n];
    }
    work[n] = (Point){samples, {0}};
  }
  for (size_t radix = 2; pass.count > 1; ++radix) {
    while (pass.count % radix == 0) {
      pass.count /= radix;
      switch (radix) { // The common ones are unrolled
      case 2:
        join(fft, pass, 2);
        break;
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
    for (size_t frame = 0; frame < LANES; ++frame) {
      frames[frame * pitch + 2 * k] = pass.from[k].re[frame];
      frames[frame * pitch + 2 * k + 1] = pass.from[k].im[frame];
    }
  }
  return frames;
}

const CpTransformWay cp_abreast_way = {LANES, table_points, work_points, prepare, take_passes};

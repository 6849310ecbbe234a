// A long frame, split into a part for each remainder of its bins modulo RADIX, as a GPU's first
// pass does. FFTW's own split strides through the whole frame, which a core's cache cannot follow,
// and timing its other plans would take longer than most runs.
#include "gpu/arrays/spectrogram/transform_cpu.h"

enum {
  RADIX = 32,
  PARTS = RADIX / 2 + 1, // The others mirror these
  LEAP = 4, // Twiddles are products of two roots, since a long chain of one would lose digits
  SKEW = 8, // Between rows, which would otherwise share the cache's sets
};

static size_t pitch_of(size_t size) {
  return size / RADIX + SKEW;
}

static size_t table_points(size_t size) {
  return PARTS * pitch_of(size);
}

static size_t work_points(size_t size) {
  return 2 * table_points(size);
}

static void prepare(CpTransform* transform, CpScratch scratch) {
  const int length = (int)transform->size / RADIX;
  const int pitch = (int)pitch_of(transform->size);
  CpComplex* const work = scratch.work;
  CpComplex* const parts = work + PARTS * pitch;
  // Neighbouring columns of reals are taken as one of complex numbers.
  transform->plans[0] =
      cp_fft_new_many((fftwf_iodim){RADIX, length / 2, pitch / 2}, (fftwf_iodim){length / 2, 1, 1},
                      (CpComplex*)scratch.frames, work);
  transform->plans[1] =
      cp_fft_new_many((fftwf_iodim){length, 1, 1}, (fftwf_iodim){PARTS, pitch, pitch}, parts, work);
  for (int n = 0; n < length; ++n) {
    CpComplex* const column = transform->table + n;
    const CpComplex step = cp_root_of_unity((size_t)n, transform->size);
    const CpComplex leap = cp_root_of_unity((size_t)n * LEAP, transform->size);
    column[0] = (CpComplex){0.5F, 0}; // Separating two columns doubles them
    for (int k = 1; k < PARTS; ++k) {
      column[k * pitch] = k < LEAP ? cp_product(column[(k - 1) * pitch], step)
                                   : cp_product(column[(k - LEAP) * pitch], leap);
    }
  }
}

/// Separates the two columns in each result by their symmetry, and applies the twiddles.
CP_VECTORISED static void make_parts(const CpTransform* transform, const CpComplex* pairs,
                                     CpComplex* restrict parts) {
  const size_t pitch = pitch_of(transform->size);
  for (size_t k = 0; k < PARTS; ++k) {
    const CpComplex* const row = pairs + k * (pitch / 2);
    const CpComplex* const mirror = pairs + (RADIX - k) % RADIX * (pitch / 2);
    const CpComplex* const twiddles = transform->table + k * pitch;
    CpComplex* const part = parts + k * pitch;
    for (size_t n = 0; n < transform->size / RADIX / 2; ++n) {
      const CpComplex even = {row[n].re + mirror[n].re, row[n].im - mirror[n].im};
      const CpComplex odd = {row[n].im + mirror[n].im, mirror[n].re - row[n].re};
      part[2 * n] = cp_product(even, twiddles[2 * n]);
      part[2 * n + 1] = cp_product(odd, twiddles[2 * n + 1]);
    }
  }
}

static const float* run(const CpTransform* transform, CpScratch scratch) {
  const size_t length = transform->size / RADIX;
  const size_t pitch = pitch_of(transform->size);
  CpComplex* const bins = (CpComplex*)scratch.frames;
  CpComplex* const work = scratch.work;
  cp_fft_run(transform->plans[0], bins, work);
  make_parts(transform, work, work + PARTS * pitch);
  cp_fft_run(transform->plans[1], work + PARTS * pitch, work);
  for (size_t n = 0; n < length / 2; ++n) {
    CP_UNROLLED
    for (size_t k = 0; k < RADIX / 2; ++k) {
      bins[n * RADIX + k] = work[k * pitch + n];
      bins[(n + 1) * RADIX - (k + 1)] = work[(k + 1) * pitch + length - 1 - n];
    }
  }
  bins[transform->size / 2] = work[length / 2];
  return scratch.frames;
}

const CpTransformWay cp_parts_way = {1, table_points, work_points, prepare, run};

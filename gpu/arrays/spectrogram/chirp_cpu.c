// The magnitudes of a DFT as a convolution with a chirp (Bluestein's algorithm), for sizes with a
// large factor, at which FFTW's transform of reals is several times slower.
//
// The table holds the spectrum of the chirp's conjugate, over the length, and then the chirp.
#include "gpu/arrays/spectrogram/transform_cpu.h"

/// A power of two, or three quarters of one. Only the lower half of the bins must escape the wrap.
static size_t length_of(size_t size) {
  const size_t least = size + size / 2;
  size_t length = 4;
  while (length < least) {
    length *= 2;
  }
  return length / 4 * 3 >= least ? length / 4 * 3 : length;
}

static size_t table_points(size_t size) {
  return length_of(size) + size;
}

static size_t work_points(size_t size) {
  return 2 * length_of(size);
}

static void prepare(CpTransform* transform, CpScratch scratch) {
  CpComplex* const work = scratch.work;
  const size_t size = transform->size;
  const size_t length = length_of(size);
  CpComplex* const chirp = transform->table + length;
  transform->plans[0] = cp_fft_new_complex((int)length, (fftwf_complex*)work,
                                           (fftwf_complex*)transform->table, FFTW_FORWARD);
  memset(work, 0, length * sizeof *work);
  for (size_t n = 0; n < size; ++n) {
    chirp[n] = cp_root_of_unity(n * n % (2 * size), 2 * size);
    const CpComplex tap = {chirp[n].re / (float)length, -chirp[n].im / (float)length};
    work[(length - n) % length] = tap;
    if (n <= size / 2) {
      work[n] = tap;
    }
  }
  fftwf_execute(transform->plans[0]);
}

CP_VECTORISED static const float* convolve(const CpTransform* transform, CpScratch scratch) {
  const size_t length = length_of(transform->size);
  const CpComplex* const filter = transform->table;
  const CpComplex* const chirp = filter + length;
  const float* const frames = scratch.frames;
  CpComplex* const work = scratch.work;
  CpComplex* const bins = work + length;
  for (size_t n = 0; n < transform->size; ++n) {
    work[n] = (CpComplex){frames[n] * chirp[n].re, frames[n] * chirp[n].im};
  }
  memset(work + transform->size, 0, (length - transform->size) * sizeof *work);
  cp_fft_run(transform->plans[0], work, bins);
  for (size_t k = 0; k < length; ++k) { // Between conjugates, the same plan is the inverse
    work[k] = cp_conjugate(cp_product(bins[k], filter[k]));
  }
  cp_fft_run(transform->plans[0], work, bins);
  return (const float*)bins;
}

const CpTransformWay cp_chirp_way = {1, table_points, work_points, prepare, convolve};

#include "gpu/arrays/spectrogram/transform_cpu.h"

enum {
  VECTOR_UNIT = 32,     // FFTW makes little use of vectors unless the size is a multiple of this
  LONG_FRAME = 1 << 14, // A group of these would not fit a core's cache
  PARTS_UNIT = 512,     // At long multiples of this, FFTW's strides crowd a few of the cache's sets
};

static size_t no_points(size_t size) {
  (void)size;
  return 0;
}

static size_t bins_of(size_t size) {
  return size / 2 + 1;
}

static void prepare(CpTransform* transform, CpScratch scratch) {
  transform->plans[0] =
      cp_fft_new((int)transform->size, scratch.frames, (fftwf_complex*)scratch.work);
}

static const float* run(const CpTransform* transform, CpScratch scratch) {
  fftwf_execute_dft_r2c(transform->plans[0], scratch.frames, (fftwf_complex*)scratch.work);
  return (const float*)scratch.work;
}

static const CpTransformWay PLAIN_WAY = {1, no_points, bins_of, prepare, run};

const CpTransformWay* cp_transform_way(size_t size) {
  size_t rest = size;
  for (size_t factor = 2; factor <= CP_MAX_QUICK_FACTOR; ++factor) {
    while (rest % factor == 0) {
      rest /= factor;
    }
  }
  if (rest > 1) {
    return &cp_chirp_way;
  }
  if (size < LONG_FRAME) {
    return size % VECTOR_UNIT ? &cp_abreast_way : &PLAIN_WAY;
  }
  return size % PARTS_UNIT ? &PLAIN_WAY : &cp_parts_way;
}

// FFTW's plans. Its planner serves one thread at a time, so all of them are made here.
#ifndef COLLAPARTE_GPU_FFT_CPU_H
#define COLLAPARTE_GPU_FFT_CPU_H

#include "gpu/formula.h"

#include <fftw3.h>

/// The same in memory as FFTW's, which is an array and so cannot be passed or returned.
typedef struct {
  float re, im;
} CpComplex;

CP_FORMULA CpComplex cp_product(CpComplex a, CpComplex b) {
  return (CpComplex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

CP_FORMULA CpComplex cp_conjugate(CpComplex a) {
  return (CpComplex){a.re, -a.im};
}

/// e^(-2 pi i steps / circle).
static inline CpComplex cp_root_of_unity(size_t steps, size_t circle) {
  const double angle = -2 * M_PI * (double)steps / (double)circle;
  return (CpComplex){(float)cos(angle), (float)sin(angle)};
}

static inline void cp_fft_run(fftwf_plan plan, CpComplex* from, CpComplex* to) {
  fftwf_execute_dft(plan, (fftwf_complex*)from, (fftwf_complex*)to);
}

/// Plans a transform of `size` reals to `size / 2 + 1` bins. It leaves the reals as they are.
fftwf_plan cp_fft_new(int size, float* reals, fftwf_complex* bins);

/// The way back, without the division by `size`. It spoils the bins.
fftwf_plan cp_fft_new_inverse(int size, fftwf_complex* bins, float* reals);

/// `sign` is FFTW_FORWARD or FFTW_BACKWARD.
fftwf_plan cp_fft_new_complex(int size, fftwf_complex* from, fftwf_complex* to, int sign);

/// Forward transforms, each with its `points`, and as `many` as that says.
fftwf_plan cp_fft_new_many(fftwf_iodim points, fftwf_iodim many, CpComplex* from, CpComplex* to);

void cp_fft_free(fftwf_plan plan);

#endif

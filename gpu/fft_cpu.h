// FFTW's plans. Its planner serves one thread at a time, so all of them are made here.
#ifndef COLLAPARTE_GPU_FFT_CPU_H
#define COLLAPARTE_GPU_FFT_CPU_H

#include <fftw3.h>

/// Plans a transform of `size` reals to `size / 2 + 1` bins. It leaves the reals as they are.
fftwf_plan cp_fft_new(int size, float* reals, fftwf_complex* bins);

/// The way back, without the division by `size`. It spoils the bins.
fftwf_plan cp_fft_new_inverse(int size, fftwf_complex* bins, float* reals);

/// `sign` is FFTW_FORWARD or FFTW_BACKWARD.
fftwf_plan cp_fft_new_complex(int size, fftwf_complex* from, fftwf_complex* to, int sign);

void cp_fft_free(fftwf_plan plan);

#endif

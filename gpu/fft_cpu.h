// FFTW's plans. Its planner serves one thread at a time, so all of them are made here.
#ifndef COLLAPARTE_GPU_FFT_CPU_H
#define COLLAPARTE_GPU_FFT_CPU_H

#include <fftw3.h>

/// Plans a transform of `size` reals to `size / 2 + 1` bins. It leaves the reals as they are.
fftwf_plan cp_fft_new(int size, float* reals, fftwf_complex* bins);
void cp_fft_free(fftwf_plan plan);

#endif

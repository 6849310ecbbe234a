#include "gpu/fft_cpu.h"

#include <pthread.h>

static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

fftwf_plan cp_fft_new(int size, float* reals, fftwf_complex* bins) {
  pthread_mutex_lock(&planner);
  fftwf_plan plan = fftwf_plan_dft_r2c_1d(size, reals, bins, FFTW_ESTIMATE);
  pthread_mutex_unlock(&planner);
  return plan;
}

fftwf_plan cp_fft_new_inverse(int size, fftwf_complex* bins, float* reals) {
  pthread_mutex_lock(&planner);
  fftwf_plan plan = fftwf_plan_dft_c2r_1d(size, bins, reals, FFTW_ESTIMATE);
  pthread_mutex_unlock(&planner);
  return plan;
}

fftwf_plan cp_fft_new_complex(int size, fftwf_complex* from, fftwf_complex* to, int sign) {
  pthread_mutex_lock(&planner);
  fftwf_plan plan = fftwf_plan_dft_1d(size, from, to, sign, FFTW_ESTIMATE);
  pthread_mutex_unlock(&planner);
  return plan;
}

void cp_fft_free(fftwf_plan plan) {
  pthread_mutex_lock(&planner);
  fftwf_destroy_plan(plan);
  pthread_mutex_unlock(&planner);
}

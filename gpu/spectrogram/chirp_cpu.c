#include "gpu/spectrogram/chirp_cpu.h"

#include "gpu/formula.h"

#include <stdlib.h>

struct CpChirp {
  int size, length;
  fftwf_plan fft;
  fftwf_complex* filter; ///< The spectrum of the chirp's conjugate, over the length
  fftwf_complex turns[]; ///< e^(-pi i n^2 / size)
};

int cp_chirp_length(int size) {
  int rest = size;
  for (int factor = 2; factor <= CP_MAX_QUICK_FACTOR; ++factor) {
    while (rest % factor == 0) {
      rest /= factor;
    }
  }
  const int least = size + size / 2; // Only the lower half of the bins must escape the wrap
  int length = 4;
  while (length < least) {
    length *= 2;
  }
  return rest == 1 ? 0 : length / 4 * 3 >= least ? length / 4 * 3 : length;
}

CpChirp* cp_chirp_new(int size, fftwf_complex* bins, fftwf_complex* work) {
  const int length = cp_chirp_length(size);
  const size_t bytes = (size_t)length * sizeof *work;
  CpChirp* const chirp = malloc(sizeof *chirp + (size_t)size * sizeof *work + bytes);
  if (!chirp) {
    return NULL;
  }
  *chirp = (CpChirp){size, length, cp_fft_new_complex(length, work, bins, FFTW_FORWARD),
                     chirp->turns + size};
  memset(work, 0, bytes);
  for (int n = 0; n < size; ++n) {
    const double angle = M_PI * (double)((int64_t)n * n % (2 * (int64_t)size)) / size;
    chirp->turns[n][0] = (float)cos(angle);
    chirp->turns[n][1] = (float)-sin(angle);
    const fftwf_complex tap = {chirp->turns[n][0] / (float)length,
                               -chirp->turns[n][1] / (float)length};
    memcpy(work[(length - n) % length], tap, sizeof tap);
    if (n <= size / 2) {
      memcpy(work[n], tap, sizeof tap);
    }
  }
  fftwf_execute(chirp->fft);
  memcpy(chirp->filter, bins, bytes);
  return chirp;
}

void cp_chirp_free(CpChirp* chirp) {
  if (chirp) {
    cp_fft_free(chirp->fft);
    free(chirp);
  }
}

CP_VECTORISED static void convolve(const CpChirp* chirp, const float* reals,
                                   fftwf_complex* restrict bins, fftwf_complex* restrict work) {
  for (int n = 0; n < chirp->size; ++n) {
    work[n][0] = reals[n] * chirp->turns[n][0];
    work[n][1] = reals[n] * chirp->turns[n][1];
  }
  memset(work + chirp->size, 0, (size_t)(chirp->length - chirp->size) * sizeof *work);
  fftwf_execute_dft(chirp->fft, work, bins);
  for (int k = 0; k < chirp->length; ++k) { // With its parts swapped, the same plan is the inverse
    work[k][1] = bins[k][0] * chirp->filter[k][0] - bins[k][1] * chirp->filter[k][1];
    work[k][0] = bins[k][0] * chirp->filter[k][1] + bins[k][1] * chirp->filter[k][0];
  }
  fftwf_execute_dft(chirp->fft, work, bins);
}

void cp_chirp_transform(const CpChirp* chirp, const float* reals, fftwf_complex* bins,
                        fftwf_complex* work) {
  convolve(chirp, reals, bins, work);
}

// The magnitudes of a DFT as a convolution with a chirp (Bluestein's algorithm), for the sizes at
// which FFTW's transform of reals is several times slower.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_CHIRP_CPU_H
#define COLLAPARTE_GPU_SPECTROGRAM_CHIRP_CPU_H

#include "gpu/fft_cpu.h"

enum {
  CP_MAX_QUICK_FACTOR = 31, ///< Any prime above this is large
};

typedef struct CpChirp CpChirp;

/// The length of the convolution, or 0 if the size has no large prime factor and so needs none.
int cp_chirp_length(int size);

/// Returns NULL if memory ran out. `bins` and `work` each hold that length, and start on a cache
/// line; they are only scratch here.
CpChirp* cp_chirp_new(int size, fftwf_complex* bins, fftwf_complex* work);
void cp_chirp_free(CpChirp* chirp);

/// Finds `size / 2 + 1` bins, but for their phases. Threads may share a chirp.
void cp_chirp_transform(const CpChirp* chirp, const float* reals, fftwf_complex* bins,
                        fftwf_complex* work);

#endif

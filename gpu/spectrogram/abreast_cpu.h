// An FFT of several real frames abreast, one in each lane of a vector. It serves odd sizes, for
// which FFTW's transform of reals uses no vectors. Lanes never mix, so neither do frames.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_ABREAST_CPU_H
#define COLLAPARTE_GPU_SPECTROGRAM_ABREAST_CPU_H

#include <stddef.h>

enum {
  CP_ABREAST_FRAMES = 8,
};

typedef struct CpAbreast CpAbreast;

/// The size is odd, and needs no chirp. Returns NULL if memory ran out.
/// free() releases it.
CpAbreast* cp_abreast_new(int size);

/// The floats of work memory that a transform needs.
size_t cp_abreast_work_values(int size);

/// Replaces each frame's reals with its `size / 2 + 1` complex bins. The frames lie `pitch` floats
/// apart, and `work` starts on a cache line. Threads may share a plan.
void cp_abreast_transform(const CpAbreast* fft, float* frames, size_t pitch, float* work);

#endif

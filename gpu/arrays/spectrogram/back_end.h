// The interface of a spectrogram's back ends: the CPU, or a GPU.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_BACK_END_H
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_BACK_END_H

#include "gpu/arrays/spectrogram/formulas.h"

CP_BEGIN_DECLS

/// The arrays of one run.
typedef struct {
  const float* samples;
  size_t n_frames; ///< At least 1
  float* levels;   ///< A row of `n_frames` for each bin
} CpFrames;

typedef struct {
  /// The window outlives the state, which is to be closed even after a failure.
  CpStatus (*open)(const CpFraming* framing, int index, void** state, CpError* error);
  void (*close)(void* state);
  CpStatus (*run)(void* state, CpFrames frames, void* stream, CpError* error);
  CpStatus (*record)(void* state, CpFrames frames, CpError* error);
  CpStatus (*replay)(void* state, void* stream, CpError* error);
} CpSpectrogramBackEnd;

/// The CUDA module exports its twin, `cp_cuda_spectrogram`.
extern const CpSpectrogramBackEnd cp_cpu_spectrogram;

CP_END_DECLS

#endif

// The ear on the GPU. One launch hears up to a block of hops.
#ifndef COLLAPARTE_GPU_EAR_EAR_CUDA_CUH
#define COLLAPARTE_GPU_EAR_EAR_CUDA_CUH

#include "gpu/cuda.cuh"
#include "gpu/ear/layout.h"

#include <cufft.h>
#include <stdint.h>

enum {
  CP_SAMPLE_RING = 16384, ///< Holds a block and the window before it
  CP_HOP_RING = 64,       ///< Holds a block and the longest lag before it
};

/// The ear's state, in device memory. It starts as zeros, but for its tuning.
typedef struct {
  float samples[CP_SAMPLE_RING];
  float levels[CP_HOP_RING][CP_EAR_WINDOWS][CP_EAR_BANDS];
  float loudest[CP_HOP_RING];
  float floors[CP_HOP_RING];
  float cues[CP_BLOCK_HOPS][CP_EAR_SEMITONES][CP_EAR_CUES];
  float contexts[CP_BLOCK_HOPS][CP_EAR_HIDDEN];
  float memory[CP_EAR_PITCHES][CP_EAR_HIDDEN];
  CpHeard heard[CP_BLOCK_HOPS]; ///< The result of a launch
  uint64_t hop;                 ///< Whoever reads `heard` moves this on
  float tuning;                 ///< And may change this, in semitones above A = 440 Hz
} CpCudaEar;

/// The pointers are to memory that the device can read.
typedef struct {
  CpCudaEar* ear;
  const CpEarWeights* weights;
  const float* incoming; ///< [hop][CP_EAR_HOP]
  float* windowed;       ///< [hop][window][CP_EAR_FFT]
  cufftComplex* spectra; ///< [hop][window][CP_EAR_BINS]
  cufftHandle fft;       ///< From `windowed` to `spectra`, on the stream of the launch
  int n_hops;
} CpEarLaunch;

cudaError_t cp_cuda_ear_launch(const CpEarLaunch* launch, cudaStream_t stream);

#endif

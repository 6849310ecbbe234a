// The pitch network on the GPU. One launch hears up to a block of hops.
#ifndef COLLAPARTE_GPU_PITCH_NET_NETWORK_CUDA_CUH
#define COLLAPARTE_GPU_PITCH_NET_NETWORK_CUDA_CUH

#include "gpu/cuda.cuh"
#include "gpu/pitch_net/layout.h"

#include <cufft.h>
#include <stdint.h>

enum {
  CP_SAMPLE_RING = 16384, ///< Holds a block and the window before it
  CP_HOP_RING = 64,       ///< Holds a block and the longest lag before it
};

/// The pitch network's state, in device memory. It starts as zeros, but for its tuning.
typedef struct {
  float samples[CP_SAMPLE_RING];
  float levels[CP_HOP_RING][CP_NET_WINDOWS][CP_NET_BANDS];
  float loudest[CP_HOP_RING];
  float floors[CP_HOP_RING];
  float cues[CP_BLOCK_HOPS][CP_NET_SEMITONES][CP_NET_CHANNELS];
  float contexts[CP_BLOCK_HOPS][CP_NET_HIDDEN];
  float memory[CP_NET_PITCHES][CP_NET_HIDDEN];
  CpPitchEvidence heard[CP_BLOCK_HOPS]; ///< The result of a launch
  uint64_t hop;                         ///< Whoever reads `heard` moves this on
  float tuning;                         ///< And may change this, in semitones above A = 440 Hz
} CpCudaNet;

/// The pointers are to memory that the device can read.
typedef struct {
  CpCudaNet* net;
  const CpNetWeights* weights;
  const float* incoming; ///< [hop][CP_NET_HOP]
  float* windowed;       ///< [hop][window][CP_NET_FFT]
  cufftComplex* spectra; ///< [hop][window][CP_NET_BINS]
  cufftHandle fft;       ///< From `windowed` to `spectra`, on the stream of the launch
  int n_hops;
} CpNetLaunch;

cudaError_t cp_cuda_net_launch(const CpNetLaunch* launch, cudaStream_t stream);

#endif

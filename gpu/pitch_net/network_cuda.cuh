// The pitch network on the GPU. One launch hears up to a block of hops.
#ifndef COLLAPARTE_GPU_PITCH_NET_NETWORK_CUDA_CUH
#define COLLAPARTE_GPU_PITCH_NET_NETWORK_CUDA_CUH

#include "gpu/cuda.cuh"
#include "gpu/pitch_net/layout.h"

#include <cublas_v2.h>
#include <cufft.h>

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
  float memory[CP_NET_CELLS][CP_NET_HIDDEN];
  CpPitchEvidence heard[CP_BLOCK_HOPS]; ///< The result of a launch
  uint64_t hop;                         ///< Whoever reads `heard` moves this on
  float tuning;                         ///< And may change this, in semitones above A = 440 Hz
} CpCudaNet;

/// The weights, and what the kernels of a launch hand to each other, in device memory.
typedef struct {
  CpNetWeights weights;
  alignas(16) float windowed[CP_BLOCK_HOPS][CP_NET_WINDOWS][CP_NET_FFT];
  cufftComplex spectra[CP_BLOCK_HOPS][CP_NET_WINDOWS][CP_NET_BINS];
  float cues[CP_BLOCK_HOPS][CP_NET_SEMITONES][CP_NET_CUES];
  float regions[CP_BLOCK_HOPS][CP_NET_PLACES][CP_NET_CUES];
  alignas(16) float note_inputs[CP_NET_CELLS][CP_BLOCK_HOPS][CP_NET_NOTE_INPUTS];
  float note_sums[CP_NET_CELLS][CP_BLOCK_HOPS][CP_NET_HIDDEN];
  float memories[CP_NET_CELLS][CP_BLOCK_HOPS][CP_NET_HIDDEN];
  float messages[CP_BLOCK_HOPS][CP_NET_CELLS + 1][CP_NET_MESSAGE]; ///< The last is the strongest
} CpNetSpace;

/// What the host needs to launch the network on one stream. Zero it before opening it.
typedef struct {
  CpNetSpace* space;
  cudaStream_t stream;
  cufftHandle hop_fft, block_fft;
  cublasHandle_t blas;
  bool is_hopper;
} CpNetPlan;

/// `weights` is in host memory. Close the plan even if this fails.
cudaError_t cp_cuda_net_open(CpNetPlan* plan, const CpNetWeights* weights, cudaStream_t stream);
void cp_cuda_net_close(const CpNetPlan* plan);

/// `samples` is [hop][CP_NET_HOP], in memory that the device can read.
cudaError_t cp_cuda_net_launch(const CpNetPlan* plan, CpCudaNet* net, const float* samples,
                               int n_hops);

#endif

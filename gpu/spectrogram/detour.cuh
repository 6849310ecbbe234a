// The way from long frames to rows. Too few of them fit in a block for it to write a row's sector,
// so blocks write whole spectra, and a second kernel turns each batch of those into rows.
//
// Batches are small, so that they stay in the GPU's cache, and several run at once, each in a lane
// with its own stream, so that they still fill the GPU.
#ifndef COLLAPARTE_GPU_SPECTROGRAM_DETOUR_CUH
#define COLLAPARTE_GPU_SPECTROGRAM_DETOUR_CUH

#include "gpu/cuda.cuh"

#include <functional>

enum {
  CP_MAX_LANES = 8,
};

/// Zero it, plan it, and then open it.
typedef struct {
  int length; ///< Of a spectrum, a multiple of 4
  int index, batch_frames, n_lanes;
  size_t bytes;
  float* spectra;                  ///< A batch for each lane
  const int* bins;                 ///< Of a spectrum's entries, or -1
  CpCudaQueue lanes[CP_MAX_LANES]; ///< The caller's stream stands in for the first
} CpDetour;

/// Queues the making of a batch's spectra.
using CpMakeSpectra =
    std::function<void(size_t first_frame, size_t n_frames, float* spectra, cudaStream_t stream)>;

cudaError_t cp_detour_plan(CpDetour* detour, int length, int index);
cudaError_t cp_detour_open(CpDetour* detour, const std::function<void(int* bins)>& list_bins);
void cp_detour_close(const CpDetour* detour);

/// Queues all the batches. They start after what `stream` holds, and it waits for them.
cudaError_t cp_detour_take(const CpDetour* detour, size_t n_frames, float* levels,
                           cudaStream_t stream, const CpMakeSpectra& make);

#endif

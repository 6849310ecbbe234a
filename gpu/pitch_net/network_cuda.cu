#include "gpu/pitch_net/network_cuda.cuh"

#include "gpu/fft_cuda.cuh"
#include "gpu/pitch_net/cells_cuda.cuh"
#include "gpu/pitch_net/cues_cuda.cuh"

static cudaError_t from_cublas(cublasStatus_t status) {
  return status == CUBLAS_STATUS_SUCCESS ? cudaSuccess
         : status == CUBLAS_STATUS_ALLOC_FAILED || status == CUBLAS_STATUS_NOT_INITIALIZED
             ? cudaErrorMemoryAllocation
             : cudaErrorUnknown;
}

static cudaError_t plan_fft(cudaStream_t stream, int n_hops, cufftHandle* fft) {
  CP_CUDA_TRY(cp_cuda_from_cufft(cufftPlan1d(fft, CP_NET_FFT, CUFFT_R2C, n_hops * CP_NET_WINDOWS)));
  return cp_cuda_from_cufft(cufftSetStream(*fft, stream));
}

cudaError_t cp_cuda_net_open(CpNetPlan* plan, const CpNetWeights* weights, cudaStream_t stream) {
  plan->stream = stream;
  CP_CUDA_TRY(cudaMalloc(&plan->space, sizeof *plan->space));
  CP_CUDA_TRY(cudaMemsetAsync(plan->space, 0, sizeof *plan->space, stream));
  CP_CUDA_TRY(cudaMemcpyAsync(&plan->space->weights, weights, sizeof *weights,
                              cudaMemcpyHostToDevice, stream));
  CP_CUDA_TRY(cp_cuda_is_hopper_code(judge, &plan->is_hopper));
  CP_CUDA_TRY(plan_fft(stream, 1, &plan->hop_fft));
  CP_CUDA_TRY(plan_fft(stream, CP_BLOCK_HOPS, &plan->block_fft));
  CP_CUDA_TRY(from_cublas(cublasCreate(&plan->blas)));
  return from_cublas(cublasSetStream(plan->blas, stream));
}

void cp_cuda_net_close(const CpNetPlan* plan) {
  cudaFree(plan->space); // Waits for the device
  cufftDestroy(plan->hop_fft);
  cufftDestroy(plan->block_fft);
  if (plan->blas) {
    cublasDestroy(plan->blas);
  }
}

// The note layer's sums for a whole block of hops, for `n_kinds` runs of `n_cells` cells.
static cudaError_t multiply_notes(const CpNetPlan* plan, int first_cell, int n_cells, int n_kinds) {
  CpNetSpace* const space = plan->space;
  const int rows = n_cells * CP_BLOCK_HOPS;
  const float one = 1;
  const float zero = 0;
  return from_cublas(cublasSgemmStridedBatched(
      plan->blas, CUBLAS_OP_N, CUBLAS_OP_N, CP_NET_HIDDEN, rows, CP_NET_NOTE_INPUTS, &one,
      *space->weights.note[cp_net_kind(first_cell)], CP_NET_HIDDEN,
      CP_NET_NOTE_INPUTS * CP_NET_HIDDEN, *space->note_inputs[first_cell], CP_NET_NOTE_INPUTS,
      rows * CP_NET_NOTE_INPUTS, &zero, *space->note_sums[first_cell], CP_NET_HIDDEN,
      rows * CP_NET_HIDDEN, n_kinds));
}

cudaError_t cp_cuda_net_launch(const CpNetPlan* plan, CpCudaNet* net, const float* samples,
                               int n_hops) {
  static_assert(CP_BLOCK_HOPS % GROUP_HOPS == 0, "a block is made of whole groups");
  CpNetSpace* const space = plan->space;
  const int n_groups = howmany(n_hops, GROUP_HOPS);
  // A single hop is mostly the wait for weights, so each kernel fetches them while the last runs.
  const auto launch = [=](auto kernel, dim3 blocks, int threads, auto... more) {
    return cp_cuda_launch(kernel, blocks, threads, plan->is_hopper && n_hops == 1, plan->stream,
                          net, space, more...);
  };
  window_samples<<<dim3(CP_NET_FFT / WINDOW_THREADS, n_hops), WINDOW_THREADS, 0, plan->stream>>>(
      net, space, samples);
  CP_CUDA_TRY(cp_cuda_from_cufft(cufftExecR2C(n_hops == 1 ? plan->hop_fft : plan->block_fft,
                                              **space->windowed, **space->spectra)));
  CP_CUDA_TRY(launch(find_levels, dim3(CP_NET_WINDOWS, n_hops), LEVEL_THREADS));
  CP_CUDA_TRY(launch(find_cues, dim3(CP_NET_PLACES, n_hops), CUE_THREADS));
  if (n_hops == CP_BLOCK_HOPS) {
    gather_note_inputs<<<dim3(CP_NET_CELLS, n_groups), CP_NET_NOTE_INPUTS, 0, plan->stream>>>(
        space);
    CP_CUDA_TRY(multiply_notes(plan, 0, CP_NET_PITCHES, 1));
    CP_CUDA_TRY(multiply_notes(plan, CP_NET_PITCHES, 1, CP_NET_SCENES));
  }
  CP_CUDA_TRY(launch(n_hops == CP_BLOCK_HOPS ? remember<true> : remember<false>, CP_NET_CELLS,
                     CELL_THREADS, n_hops));
  CP_CUDA_TRY(launch(judge, dim3(CP_NET_PITCHES, n_groups), CELL_THREADS, n_hops));
  return cudaGetLastError();
}

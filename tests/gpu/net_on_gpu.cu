#include "tests/gpu/net_on_gpu.h"

#include "gpu/pitch_net/network_cuda.cuh"

typedef struct {
  CpCudaNet net;
  float samples[CP_BLOCK_HOPS * CP_NET_HOP];
} Space;

int cp_net_on_gpu(const CpNetWeights* weights, const float* samples, int n_hops, int launch_hops,
                  CpPitchEvidence* heard) {
  Space* space;
  CpNetPlan plan = {};
  CP_CUDA_TRY(cudaMalloc(&space, sizeof *space));
  CP_CUDA_TRY(cudaMemset(space, 0, sizeof *space));
  CP_CUDA_TRY(cp_cuda_net_open(&plan, weights, cudaStreamLegacy));
  for (int first = 0; first < n_hops; first += launch_hops) {
    const int count = min(launch_hops, n_hops - first);
    const uint64_t hop = first;
    CP_CUDA_TRY(cudaMemcpy(&space->net.hop, &hop, sizeof hop, cudaMemcpyDefault));
    CP_CUDA_TRY(cudaMemcpy(space->samples, samples + first * CP_NET_HOP,
                           count * CP_NET_HOP * sizeof(float), cudaMemcpyDefault));
    CP_CUDA_TRY(cp_cuda_net_launch(&plan, &space->net, space->samples, count));
    CP_CUDA_TRY(
        cudaMemcpy(heard + first, space->net.heard, count * sizeof *heard, cudaMemcpyDefault));
  }
  cp_cuda_net_close(&plan);
  return cudaFree(space);
}

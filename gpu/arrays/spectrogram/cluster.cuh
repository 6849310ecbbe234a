// Blocks that write each other's shared memory. GPUs have such clusters from Hopper on, and a
// kernel that was compiled for an earlier one must not be launched with them.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_CLUSTER_CUH
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_CLUSTER_CUH

#include <cooperative_groups.h>

template <int BLOCKS> static __device__ __forceinline__ void cp_cluster_sync() {
  if (BLOCKS > 1) {
#if __CUDA_ARCH__ >= 900
    cooperative_groups::cluster_group::sync();
#else
    __trap();
#endif
  }
}

/// The same place in the shared memory of one of the cluster's blocks.
template <int BLOCKS>
static __device__ __forceinline__ float2* cp_cluster_place(float2* place,
                                                           [[maybe_unused]] int block) {
#if __CUDA_ARCH__ >= 900
  if (BLOCKS > 1) {
    return cooperative_groups::cluster_group::map_shared_rank(place, block);
  }
#endif
  return place;
}

#endif

// The discount of our own accompaniment, by one block of the lattice's kernel.
#ifndef COLLAPARTE_GPU_TRACKER_DISCOUNT_CUDA_CUH
#define COLLAPARTE_GPU_TRACKER_DISCOUNT_CUDA_CUH

#include "gpu/tracker/discount.h"

/// In shared memory. Every block works out the same.
typedef struct {
  CpSent sent;
  CpPitchEvidence pitches;
  CpEcho echo;
  float attacks[CP_NET_PITCHES];
} CpCudaDiscount;

template <typename T> static __device__ void cp_block_copy(T* to, const T* from) {
  for (int i = threadIdx.x; i < sizeof(T) / sizeof(int); i += blockDim.x) {
    ((int*)to)[i] = ((const int*)from)[i];
  }
}

/// The whole block calls this, and gets what is left of `pitches`.
static __device__ const CpPitchEvidence* cp_cuda_discount(CpCudaDiscount* self,
                                                          const CpPitchEvidence* pitches,
                                                          const CpSent* sent,
                                                          const CpBelief* belief) {
  cp_block_copy(&self->sent, sent);
  cp_block_copy(&self->pitches, pitches);
  __syncthreads();
  if (threadIdx.x < CP_NET_PITCHES) {
    self->attacks[threadIdx.x] =
        cp_discount(&self->pitches, &self->sent, &self->echo, belief, threadIdx.x);
  }
  __syncthreads();
  // The last two warps have no part in weighing the evidence, so they learn meanwhile.
  static_assert(+CP_ECHO_LAGS == +CP_WARP, "a lane for each lag");
  if (threadIdx.x >= blockDim.x - CP_WARP) {
    cp_echo_vote(&self->echo, &self->sent, self->attacks, threadIdx.x % CP_WARP);
    __syncwarp();
    if (threadIdx.x % CP_WARP == 0) {
      cp_echo_count(&self->echo);
    }
  } else if (threadIdx.x == blockDim.x - 2 * CP_WARP && cp_is_awaited(belief)) {
    cp_echo_try(&self->echo, &self->sent, self->attacks);
  }
  return &self->pitches;
}

#endif

// Takes a GPU's free memory away, for tests of what happens when it runs out.
#ifndef COLLAPARTE_TESTS_GPU_FULL_CARD_H
#define COLLAPARTE_TESTS_GPU_FULL_CARD_H

#include "tests/support/require.h"

#include <cuda_runtime_api.h>

enum {
  CP_BALLAST_MAX_BLOCKS = 256,
  CP_BALLAST_LEAST_BYTES = 1 << 16,
};

typedef struct {
  void* blocks[CP_BALLAST_MAX_BLOCKS];
  int count;
} CpBallast;

/// Leaves about `spare_bytes` to be had. CUDA counts more as free than it will give, so this takes
/// ever smaller blocks until it is refused.
static inline CpBallast cp_fill_card(size_t spare_bytes) {
  CpBallast ballast = {{NULL}, 0};
  void* spare = NULL;
  size_t bytes = 0;
  size_t total_bytes = 0;
  cp_require(!cudaMalloc(&spare, spare_bytes) && !cudaMemGetInfo(&bytes, &total_bytes),
             "the GPU is full already");
  for (bytes /= 2; bytes >= CP_BALLAST_LEAST_BYTES && ballast.count < CP_BALLAST_MAX_BLOCKS;) {
    if (cudaMalloc(&ballast.blocks[ballast.count], bytes) == cudaSuccess) {
      ++ballast.count;
    } else {
      bytes /= 2;
    }
  }
  (void)cudaGetLastError(); // Forgets the refusals
  cudaFree(spare);
  return ballast;
}

static inline void cp_empty_card(CpBallast* ballast) {
  while (ballast->count > 0) {
    cudaFree(ballast->blocks[--ballast->count]);
  }
}

#endif

// Fetching into a GPU's cache.
#ifndef COLLAPARTE_GPU_PREFETCH_CUH
#define COLLAPARTE_GPU_PREFETCH_CUH

/// Does not wait. Writing a part of a sector that is not in the cache is slow, so it serves stores
/// too.
static __device__ __forceinline__ void cp_prefetch(const float* line) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(line));
}

#endif

// Host memory for vector loops.
#ifndef COLLAPARTE_GPU_MEMORY_H
#define COLLAPARTE_GPU_MEMORY_H

#include <stdlib.h>
#include <string.h>

enum {
  CP_CACHE_LINE = 64
};

/// Zeros that start on a cache line, for free(); or NULL. Their pages are resident.
static inline void* cp_aligned_zeros(size_t bytes) {
  void* memory = NULL;
  return posix_memalign(&memory, CP_CACHE_LINE, bytes) ? NULL : memset(memory, 0, bytes);
}

#endif

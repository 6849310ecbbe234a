// Host memory for vector loops.
#ifndef COLLAPARTE_BASE_MEMORY_H
#define COLLAPARTE_BASE_MEMORY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  CP_CACHE_LINE = 64,
  CP_HUGE_PAGE = 2 << 20,
};

/// Memory that starts on a cache line, for free(); or NULL. A large block asks for huge pages, of
/// which far fewer have to be faulted in.
static inline void* cp_aligned_memory(size_t bytes) {
  const bool is_large = bytes >= CP_HUGE_PAGE;
  void* memory = NULL;
  if (posix_memalign(&memory, is_large ? CP_HUGE_PAGE : CP_CACHE_LINE, bytes)) {
    return NULL;
  }
  if (is_large) {
    (void)madvise(memory, bytes, MADV_HUGEPAGE);
  }
  return memory;
}

/// Zeros that start on a cache line, for free(); or NULL. Their pages are resident.
static inline void* cp_aligned_zeros(size_t bytes) {
  void* memory = NULL;
  return posix_memalign(&memory, CP_CACHE_LINE, bytes) ? NULL : memset(memory, 0, bytes);
}

#endif

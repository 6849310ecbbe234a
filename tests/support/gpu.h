// For tests that need a GPU.
#ifndef COLLAPARTE_TESTS_SUPPORT_GPU_H
#define COLLAPARTE_TESTS_SUPPORT_GPU_H

#include "collaparte/device.h"

#include <err.h>

/// Without a GPU, ends the program with the status that ctest reports as skipped.
static inline void cp_skip_without_gpu(void) {
  const int skipped = 77;
  CpError why;
  if (cp_gpu_count(&why) == 0) {
    errx(skipped, "skipped: %s", why.message);
  }
}

#endif

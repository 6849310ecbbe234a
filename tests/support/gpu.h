// For tests that need a GPU.
#ifndef COLLAPARTE_TESTS_SUPPORT_GPU_H
#define COLLAPARTE_TESTS_SUPPORT_GPU_H

#include "collaparte/follower.h"

#include <err.h>
#include <math.h>
#include <string.h>

/// Without a GPU, ends the program with the status that ctest reports as skipped.
static inline void cp_skip_without_gpu(void) {
  const int skipped = 77;
  CpError why;
  if (cp_gpu_count(&why) == 0) {
    errx(skipped, "skipped: %s", why.message);
  }
}

/// For a test that runs on either device: the GPU if its first argument is "gpu", or else the CPU.
static inline CpDevice cp_device_of_test(int argc, char** argv) {
  CpDevice device = {CP_DEVICE_CPU, 0};
  if (argc > 1 && strcmp(argv[1], "gpu") == 0) {
    cp_skip_without_gpu();
    device.kind = CP_DEVICE_GPU;
  }
  return device;
}

/// Whether two back ends disagree by more than their rounding explains.
static inline bool cp_estimates_differ(const CpEstimate* a, const CpEstimate* b) {
  return a->frame != b->frame || a->state != b->state || fabs(a->quarter - b->quarter) > 0.002 ||
         fabs(a->confidence - b->confidence) > 0.02;
}

#endif

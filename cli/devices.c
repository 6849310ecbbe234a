// `collaparte devices`
#include "cli/commands.h"

#include <stdio.h>

CpStatus cp_devices_command(const CpOptions* options, CpError* error) {
  (void)options;
  puts("cpu");
  CpError why = {""};
  const int n_gpus = cp_gpu_count(&why);
  for (int i = 0; i < n_gpus; ++i) {
    CpGpuInfo gpu;
    const CpStatus status = cp_gpu_info(i, &gpu, error);
    if (status != CP_OK) {
      return status;
    }
    printf("gpu:%d  %s, %.1f GiB, compute capability %d.%d\n", i, gpu.name,
           (double)gpu.memory_bytes / (1 << 30), gpu.major, gpu.minor);
  }
  if (!n_gpus) {
    fflush(stdout);
    fprintf(stderr, "collaparte: no GPU: %s\n", why.message);
  }
  return CP_OK;
}

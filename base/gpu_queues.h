// For programs that run many followers on one GPU.
#ifndef COLLAPARTE_BASE_GPU_QUEUES_H
#define COLLAPARTE_BASE_GPU_QUEUES_H

#include <stdlib.h>

/// CUDA feeds streams through 8 queues by default, and streams that share one take turns. Call this
/// before any thread or GPU is in use: the environment is not the library's to change.
static inline void cp_ask_for_more_gpu_queues(void) {
  (void)setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
}

#endif

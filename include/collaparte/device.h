// Where the numerics run.
#ifndef COLLAPARTE_DEVICE_H
#define COLLAPARTE_DEVICE_H

#include "collaparte/status.h"

#include <stddef.h>

CP_BEGIN_DECLS

typedef enum {
  CP_DEVICE_AUTO, ///< Whichever is faster for the job; never fails for lack of a GPU
  CP_DEVICE_CPU,
  CP_DEVICE_GPU,
} CpDeviceKind;

typedef struct {
  CpDeviceKind kind;
  int index; ///< Which GPU, from 0
} CpDevice;

typedef struct {
  char name[256];
  size_t memory_bytes;
  int major, minor; ///< Compute capability
} CpGpuInfo;

/// Counts the usable GPUs, loading the CUDA module on first use. With none, `why` gives the reason.
CP_API int cp_gpu_count(CpError* why);
CP_API CpStatus cp_gpu_info(int index, CpGpuInfo* info, CpError* error);

CP_END_DECLS

#endif

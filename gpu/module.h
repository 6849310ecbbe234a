// The CUDA back end is a module that is loaded on demand, so that the library starts, and starts
// fast, on a machine with no CUDA libraries.
#ifndef COLLAPARTE_GPU_MODULE_H
#define COLLAPARTE_GPU_MODULE_H

#include "gpu/remas/warper.h"
#include "gpu/tracker/tracker.h"

CP_BEGIN_DECLS

/// The module exports one of these, as `cp_cuda_module`.
typedef struct {
  int (*gpu_count)(CpError* why);
  CpStatus (*gpu_info)(int index, CpGpuInfo* info, CpError* error);
  CpStatus (*tracker_new)(const CpTrackerPlan* plan, int index, CpTracker** tracker,
                          CpError* error);
  CpStatus (*warper_new)(const CpWarperPlan* plan, int index, CpWarper** warper, CpError* error);
} CpModule;

/// Loads the module, once. Returns NULL if there is no such GPU.
const CpModule* cp_module_for_gpu(int index, CpError* error);

/// The same for something else that the module exports, such as an array tool's `cp_cuda_haar`.
const void* cp_module_find(int index, const char* name, CpError* error);

CP_END_DECLS

#endif

// The interfaces of Haar's two back ends, which do the same arithmetic in the same order.
#ifndef COLLAPARTE_GPU_ARRAYS_HAAR_BACK_ENDS_H
#define COLLAPARTE_GPU_ARRAYS_HAAR_BACK_ENDS_H

#include "collaparte/status.h"
#include "gpu/arrays/haar/pyramid.h"

CP_BEGIN_DECLS

size_t cp_haar_cpu_scratch_floats(const CpHaarPyramid* pyramid);
void cp_haar_cpu_run(const CpHaarPyramid* pyramid, const float* in, float* out, float* scratch);

typedef struct CpHaarGpu CpHaarGpu;

/// The CUDA module exports one of these, as `cp_cuda_haar`.
typedef struct {
  /// Leaves something to close even if it fails.
  CpStatus (*open)(const CpHaarPyramid* pyramid, int index, CpHaarGpu** gpu, CpError* error);
  CpStatus (*run)(CpHaarGpu* gpu, const float* in, float* out, void* stream, CpError* error);
  void (*close)(CpHaarGpu* gpu);
} CpCudaHaar;

CP_END_DECLS

#endif

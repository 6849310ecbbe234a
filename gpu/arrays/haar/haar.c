// The Haar plan: checks a call, and hands it to a back end.
#include "collaparte/haar.h"

#include "base/error.h"
#include "gpu/arrays/haar/back_ends.h"
#include "gpu/cores.h"
#include "gpu/module.h"

#include <stdlib.h>

/// Keeps sizes in bytes, and the number of a GPU's tiles, in range.
#define MAX_SAMPLES ((size_t)1 << 42)

struct CpHaar {
  CpHaarPyramid pyramid;
  float* scratch;         ///< The CPU's
  const CpCudaHaar* cuda; ///< NULL on the CPU
  CpHaarGpu* gpu;
};

static CpHaarPyramid pyramid_of(const CpHaarOptions* options) {
  CpHaarPyramid pyramid = {(uint32_t)options->width, (uint32_t)options->height, 0,
                           options->inverse};
  // A lone column has the same memory and transform as a row, and a row is faster.
  if (pyramid.width == 1) {
    pyramid.width = pyramid.height;
    pyramid.height = 1;
  }
  const uint32_t longer = MAX(pyramid.width, pyramid.height);
  while (cp_haar_side(longer, pyramid.steps) > 1 &&
         (options->steps < 1 || pyramid.steps < options->steps)) {
    ++pyramid.steps;
  }
  return pyramid;
}

static CpStatus open_back_end(CpHaar* plan, CpDevice device, CpError* error) {
  if (device.kind == CP_DEVICE_GPU) {
    plan->cuda = cp_module_find(device.index, "cp_cuda_haar", error);
    return plan->cuda ? plan->cuda->open(&plan->pyramid, device.index, &plan->gpu, error)
                      : CP_ERR_DEVICE;
  }
  const size_t bytes = cp_haar_cpu_scratch_floats(&plan->pyramid) * sizeof(float);
  plan->scratch = malloc(bytes);
  return plan->scratch ? CP_OK
                       : CP_FAIL(error, CP_ERR_MEMORY, "out of memory: the plan needs %.1f MiB",
                                 (double)bytes / (1 << 20));
}

CpStatus cp_haar_new(const CpHaarOptions* options, CpHaar** plan, CpError* error) {
  *plan = NULL;
  const size_t width = options->width;
  const size_t height = options->height;
  if (!width || !height) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%zu rows of %zu columns hold nothing to transform",
                   height, width);
  }
  if (width > CP_HAAR_MAX_SIDE || height > CP_HAAR_MAX_SIDE || width > MAX_SAMPLES / height) {
    return CP_FAIL(error, CP_ERR_LIMIT,
                   "%zu rows of %zu columns are too many: the limits are %d a side and 2^42 in all",
                   height, width, CP_HAAR_MAX_SIDE);
  }
  CpHaar* const made = calloc(1, sizeof *made);
  if (!made) {
    return CP_OUT_OF_MEMORY(error);
  }
  cp_cores_retain();
  made->pyramid = pyramid_of(options);
  const CpStatus status = open_back_end(made, options->device, error);
  if (status == CP_OK) {
    *plan = made;
  } else {
    cp_haar_free(made);
  }
  return status;
}

void cp_haar_free(CpHaar* plan) {
  if (plan) {
    if (plan->gpu) {
      plan->cuda->close(plan->gpu);
    }
    free(plan->scratch);
    free(plan);
    cp_cores_release();
  }
}

int cp_haar_steps(const CpHaar* plan) {
  return plan->pyramid.steps;
}

CpStatus cp_haar_run(CpHaar* plan, const float* in, float* out, void* stream, CpError* error) {
  const uintptr_t from = (uintptr_t)in;
  const uintptr_t to = (uintptr_t)out;
  if (!in || !out ||
      (from > to ? from - to : to - from) < cp_haar_samples(&plan->pyramid) * sizeof *in) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the transform needs two arrays that do not overlap");
  }
  if (plan->cuda) {
    return plan->cuda->run(plan->gpu, in, out, stream, error);
  }
  cp_haar_cpu_run(&plan->pyramid, in, out, plan->scratch);
  return CP_OK;
}

// The 2-D Haar pyramid, forward and inverse, for any width and height.
#ifndef COLLAPARTE_HAAR_H
#define COLLAPARTE_HAAR_H

#include "collaparte/array.h"

#include <stdbool.h>

CP_BEGIN_DECLS

enum {
  CP_HAAR_ALL_STEPS = 0,
  CP_HAAR_MAX_SIDE = 0x7FFFFFFF,
};

typedef struct {
  size_t width, height;
  int steps; ///< Below 1, or more than the size allows, means all: until one sum is left
  bool inverse;
  CpDevice device; ///< CP_DEVICE_AUTO takes the CPU, which is done before an upload would be
} CpHaarOptions;

typedef struct CpHaar CpHaar;

CP_API CpStatus cp_haar_new(const CpHaarOptions* options, CpHaar** plan, CpError* error);
CP_API void cp_haar_free(CpHaar* plan);

/// The steps that the plan takes.
CP_API int cp_haar_steps(const CpHaar* plan);

/// Transforms `in` into `out`. Each holds width x height floats, row after row; they may not
/// overlap. `stream` is a cudaStream_t or NULL. If `out` is device memory, the work is only queued
/// there, and the plan's runs must follow one another.
CP_API CpStatus cp_haar_run(CpHaar* plan, const float* in, float* out, void* stream,
                            CpError* error);

CP_END_DECLS

#endif

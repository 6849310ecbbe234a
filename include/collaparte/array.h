// The types that all array tools use: their elements, and reports of progress.
//
// Each tool is a plan that is made once and run any number of times, by one thread at a time.
// A plan on a GPU takes pointers to host or device memory, and tells them apart by itself; a plan
// on the CPU takes host memory, and uses every core (or OMP_NUM_THREADS of them).
#ifndef COLLAPARTE_ARRAY_H
#define COLLAPARTE_ARRAY_H

#include "collaparte/cores.h"
#include "collaparte/device.h"

CP_BEGIN_DECLS

typedef enum {
  CP_FLOAT32,
  CP_FLOAT64,
} CpElementType;

static inline size_t cp_element_bytes(CpElementType type) {
  return type == CP_FLOAT64 ? sizeof(double) : sizeof(float);
}

/// Told, on the caller's thread, what share of a run is done: from 0 to 1.
typedef struct {
  void (*call)(void* context, double share); ///< May be NULL
  void* context;
} CpOnProgress;

static inline void cp_tell_progress(CpOnProgress on_progress, double share) {
  if (on_progress.call) {
    on_progress.call(on_progress.context, share);
  }
}

CP_END_DECLS

#endif

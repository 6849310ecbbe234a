// Values on the host, a window at a time, whether they lie in memory or must be read.
#ifndef COLLAPARTE_GPU_ARRAYS_STATS_SOURCE_H
#define COLLAPARTE_GPU_ARRAYS_STATS_SOURCE_H

#include "gpu/arrays/stats/job.h"

typedef struct {
  const void* values; ///< NULL if they must be read
  CpStatsReader reader;
  void* buffer;  ///< For the reader
  size_t window; ///< The most values that may be asked for at once
  CpOnProgress on_progress;
} CpStatsSource;

static inline const void* cp_value_at(const CpStatsJob* job, const void* values, size_t index) {
  return (const char*)values + index * cp_element_bytes(job->type);
}

CP_FORMULA double cp_read_value(const void* values, size_t at, CpElementType type) {
  return type == CP_FLOAT64 ? ((const double*)values)[at] : ((const float*)values)[at];
}

/// Points `values` at `count` of them, until the next call. Progress is told for each pass.
static inline CpStatus cp_source_fetch(const CpStatsSource* source, const CpStatsJob* job,
                                       size_t first, size_t count, const void** values,
                                       CpError* error) {
  cp_tell_progress(source->on_progress, (double)first / (double)(job->n_batches * job->length));
  if (source->values) {
    *values = cp_value_at(job, source->values, first);
    return CP_OK;
  }
  *values = source->buffer;
  return source->reader.call(source->reader.context, first, count, source->buffer, error);
}

#endif

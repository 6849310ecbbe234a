// One core's loops over consecutive values.
#ifndef COLLAPARTE_GPU_ARRAYS_STATS_TALLY_CPU_H
#define COLLAPARTE_GPU_ARRAYS_STATS_TALLY_CPU_H

#include "gpu/arrays/stats/job.h"

typedef struct {
  const CpStatsJob* job;
  const void* values;
  size_t length;
  size_t first_column; ///< It may run on past the job's pitch
  size_t width;        ///< The columns that count
} CpValueRange;

/// The moments of the values that count and lie within the limits.
CpMoments cp_span_measure(CpValueRange span, CpLimits limits);

/// The same for plain values.
CpMoments cp_tally(const double* values, size_t count, CpLimits limits);

/// Guesses the core from a sample.
CpLimits cp_span_guess_core(CpValueRange span, CpClip batch);

/// Measures the core, and lists the tails. Returns their number, or gives up at more than `room`.
size_t cp_span_split(CpValueRange span, CpLimits core, CpMoments* moments, double* tails,
                     size_t room);

#endif

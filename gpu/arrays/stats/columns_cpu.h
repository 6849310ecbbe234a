// The moments of narrow tiles on one core. Each alone would use little of a vector or a cache line,
// so their columns are summed side by side.
#ifndef COLLAPARTE_GPU_ARRAYS_STATS_COLUMNS_CPU_H
#define COLLAPARTE_GPU_ARRAYS_STATS_COLUMNS_CPU_H

#include "gpu/arrays/stats/job.h"

enum {
  CP_MAX_COLUMNS = 512 ///< Their sums stay in the first cache
};

/// Rows are counted through all planes and batches. The right and the bottom are not included.
typedef struct {
  size_t left, right, top, bottom;
} CpBox;

/// Gives the moments of each tile's share of a box, which lies in one row of tiles and is at most
/// CP_MAX_COLUMNS wide. `values` is its top left.
void cp_columns_measure(const CpStatsJob* job, const void* values, CpBox box, CpLimits limits,
                        CpMoments* tiles);

#endif

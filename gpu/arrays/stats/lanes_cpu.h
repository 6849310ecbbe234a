// Small tiles and batches on one core. Each alone would use little of a vector or a cache line, so
// many are summed side by side, in lanes.
#ifndef COLLAPARTE_GPU_ARRAYS_STATS_LANES_CPU_H
#define COLLAPARTE_GPU_ARRAYS_STATS_LANES_CPU_H

#include "gpu/arrays/stats/job.h"

enum {
  CP_MAX_LANE_LENGTH = 100, ///< Of a batch. A longer one fills enough vectors by itself
  CP_MAX_LANES = 512,       ///< Their sums stay in the first cache
  CP_MAX_FLAT_WIDTH = 32,   ///< Of a tile of few rows; wider ones leave too few lanes
};

/// Rows are counted through all planes and batches. The right and the bottom are not included.
typedef struct {
  size_t left, right, top, bottom;
} CpBox;

/// Gives the moments of each tile's share of a box, which lies in one row of tiles and is at most
/// CP_MAX_LANES wide. `values` is its top left.
void cp_lanes_measure_tiles(const CpStatsJob* job, const void* values, CpBox box, CpLimits limits,
                            CpMoments* tiles);

/// Takes `count` short batches through their rounds.
void cp_lanes_clip_batches(const CpStatsJob* job, const void* values, size_t count,
                           CpStats* results);

#endif

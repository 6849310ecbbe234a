// Mean, deviation, count and range of arrays, with sigma clipping.
#ifndef COLLAPARTE_STATS_H
#define COLLAPARTE_STATS_H

#include "collaparte/array.h"

CP_BEGIN_DECLS

enum {
  CP_STATS_DEFAULT_ROUNDS = 5,
  CP_STATS_MAX_ROUNDS = 1000,
};

/// Describes dense values, indexed [batch][plane][row][column]. A field left 0 takes its default.
typedef struct {
  CpDevice device; ///< Auto is the CPU, which sums host memory faster than it could be uploaded
  CpElementType type;
  int rounds;          ///< The most rounds of clipping; CP_STATS_DEFAULT_ROUNDS by default
  double sigma;        ///< Each round keeps what lies within so many deviations; 0 does not clip
  size_t width;        ///< Columns. The one field that is required
  size_t height;       ///< Rows; 1 by default
  size_t depth;        ///< Planes; 1 by default
  size_t n_batches;    ///< Arrays that are measured apart; 1 by default
  size_t offset;       ///< So many values at the end of each row are ignored
  size_t tile_width;   ///< 512 by default, or 4096 if the height is 1
  size_t tile_height;  ///< 16 by default
  size_t window_bytes; ///< The most that is read or uploaded at a time; chosen by default
  CpOnProgress on_progress;
} CpStatsOptions;

/// Of the values that are finite and not clipped. If there are none, all but the count is NaN.
typedef struct {
  double mean;
  double sd; ///< The population's: the root of the mean squared distance from the mean
  size_t count;
  double min, max;
} CpStats;

/// Each plane of each batch has a grid of tiles, stored row after row. The last may be smaller.
typedef struct {
  size_t width, height; ///< Of a whole tile
  size_t across, down;  ///< Tiles in a plane
  size_t count;         ///< In all
} CpStatsTiling;

/// Supplies an array that is not in memory. It is called on the caller's thread, with rising
/// indices in each pass over the array.
typedef struct {
  CpStatus (*call)(void* context, size_t first, size_t count, void* values, CpError* error);
  void* context;
} CpStatsReader;

typedef struct CpStatsPlan CpStatsPlan;

CP_API CpStatus cp_stats_new(const CpStatsOptions* options, CpStatsPlan** plan, CpError* error);
CP_API void cp_stats_free(CpStatsPlan* plan);

CP_API CpStatsTiling cp_stats_tiling(const CpStatsPlan* plan);

/// Writes a result for each batch and, unless `tiles` is NULL, one for each tile, which covers the
/// values that its batch kept.
///
/// If everything is on the device, the work is only queued on `stream` (a cudaStream_t, or NULL).
/// Otherwise the call waits for it. Values on the host may be more than the device holds, and
/// their results must go to the host.
CP_API CpStatus cp_stats_run(CpStatsPlan* plan, const void* values, CpStats* results,
                             CpStats* tiles, void* stream, CpError* error);

/// The same for values that are read a window at a time. The results go to the host.
CP_API CpStatus cp_stats_run_reader(CpStatsPlan* plan, CpStatsReader reader, CpStats* results,
                                    CpStats* tiles, CpError* error);

CP_END_DECLS

#endif

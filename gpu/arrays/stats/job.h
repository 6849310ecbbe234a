// A job of statistics, its tiles, and the interface of the CUDA back end.
#ifndef COLLAPARTE_GPU_ARRAYS_STATS_JOB_H
#define COLLAPARTE_GPU_ARRAYS_STATS_JOB_H

#include "gpu/arrays/stats/formulas.h"

#include <sys/param.h>

CP_BEGIN_DECLS

typedef struct {
  CpElementType type;
  size_t n_batches;
  size_t length;       ///< Values in a batch, with those that are ignored
  size_t pitch;        ///< Values in a row
  size_t width;        ///< Those of them that count
  size_t first_column; ///< Of each batch's first value
  size_t height;       ///< Rows in a plane
  CpStatsTiling tiling;
  CpLimits limits; ///< Before any clipping
  CpClipRule rule;
} CpStatsJob;

/// Where a tile lies.
typedef struct {
  size_t batch;
  size_t first; ///< The index of its first value, counted through all batches
  size_t width, height;
} CpTile;

CP_FORMULA CpTile cp_tile_at(const CpStatsJob* job, size_t index) {
  const CpStatsTiling tiling = job->tiling;
  const size_t column = index % tiling.across * tiling.width;
  const size_t row = index / tiling.across % tiling.down * tiling.height;
  const size_t plane = index / tiling.across / tiling.down;
  const size_t first = (plane * job->height + row) * job->pitch + column;
  const CpTile tile = {first / job->length, first, MIN(tiling.width, job->width - column),
                       MIN(tiling.height, job->height - row)};
  return tile;
}

/// A tile keeps what its batch kept. NaN, for a batch that kept nothing, includes nothing.
CP_FORMULA CpLimits cp_limits_kept(CpStats batch) {
  const CpLimits limits = {batch.min, batch.max};
  return limits;
}

typedef struct CpStatsCuda CpStatsCuda;

/// The CUDA module exports one of these, as `cp_cuda_stats`.
typedef struct {
  /// Also gives how many bytes of values it is fair to upload at a time. May leave something to
  /// close even if it fails.
  CpStatus (*open)(int index, CpStatsCuda** cuda, size_t* room_bytes, CpError* error);
  void (*close)(CpStatsCuda* cuda);
  bool (*is_on_device)(const void* pointer);
  /// As cp_stats_run(), but values on the host are uploaded all at once.
  CpStatus (*run)(CpStatsCuda* cuda, const CpStatsJob* job, const void* values, CpStats* results,
                  CpStats* tiles, void* stream, CpError* error);
} CpStatsModule;

CP_END_DECLS

#endif

// Statistics on all cores.
#ifndef COLLAPARTE_GPU_ARRAYS_STATS_STATS_CPU_H
#define COLLAPARTE_GPU_ARRAYS_STATS_STATS_CPU_H

#include "gpu/arrays/stats/source.h"

/// Shares `count` items, which hold `n_values` between them, among the cores.
static inline void cp_share_values(size_t count, size_t n_values, CpPieceWork* work,
                                   void* context) {
  enum {
    PIECE_VALUES = 1 << 16,
    MIN_PIECES = 4, // Fewer take less time than waking the other cores
  };
  const size_t n_pieces = n_values / PIECE_VALUES;
  cp_share_work(count, n_pieces < MIN_PIECES ? count : count / n_pieces, work, context);
}

CpStatus cp_stats_cpu(const CpStatsJob* job, const CpStatsSource* source, CpStats* results,
                      CpError* error);

/// Measures the tiles, given the `results` of their batches.
CpStatus cp_stats_cpu_tiles(const CpStatsJob* job, const CpStatsSource* source,
                            const CpStats* results, CpStats* tiles, CpError* error);

#endif

// The statistics of an array in a file, which may be larger than memory.
#ifndef COLLAPARTE_OFFLINE_ARRAYS_STATS_H
#define COLLAPARTE_OFFLINE_ARRAYS_STATS_H

#include "collaparte/stats.h"
#include "io/arrays/file.h"

#include <stdbool.h>

typedef struct {
  const char* path;
  CpArrayHints hints;
  bool is_batched; ///< Whether the first axis counts batches
  bool wants_tiles;
  CpStatsOptions options; ///< The file supplies the type and the sizes
} CpStatsRequest;

typedef struct {
  size_t n_batches;
  CpStats* batches;
  CpStatsTiling tiling;
  CpStats* tiles; ///< NULL unless they were wanted
} CpStatsReport;

/// The report must be cleared even after a failure.
CpStatus cp_stats_of_file(const CpStatsRequest* request, CpStatsReport* report, CpError* error);
void cp_stats_report_clear(CpStatsReport* report);

#endif

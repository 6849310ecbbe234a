// Statistics on all cores.
#ifndef COLLAPARTE_GPU_STATS_STATS_CPU_H
#define COLLAPARTE_GPU_STATS_STATS_CPU_H

#include "gpu/stats/source.h"

CpStatus cp_stats_cpu(const CpStatsJob* job, const CpStatsSource* source, CpStats* results,
                      CpError* error);

/// Measures the tiles, given the `results` of their batches.
CpStatus cp_stats_cpu_tiles(const CpStatsJob* job, const CpStatsSource* source,
                            const CpStats* results, CpStats* tiles, CpError* error);

#endif

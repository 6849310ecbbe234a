// Statistics on stdout.
#ifndef COLLAPARTE_CLI_ARRAYS_STATS_OUTPUT_H
#define COLLAPARTE_CLI_ARRAYS_STATS_OUTPUT_H

#include "offline/arrays/stats.h"

/// A row for each tile, if the report has them, and otherwise for each batch.
void cp_stats_print_csv(const CpStatsReport* report);

/// A list with an object for each batch, which lists its tiles if the report has them.
void cp_stats_print_json(const CpStatsReport* report);

#endif

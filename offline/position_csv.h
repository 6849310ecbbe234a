// Positions as CSV, a row per hop.
#ifndef COLLAPARTE_OFFLINE_POSITION_CSV_H
#define COLLAPARTE_OFFLINE_POSITION_CSV_H

#include "collaparte/conductor.h"

#include <stdio.h>

// A failed write shows in ferror().

void cp_position_csv_header(FILE* csv);
void cp_position_csv_row(FILE* csv, const CpScore* score, double seconds,
                         const CpEstimate* estimate, const CpPhase* phase);

#endif

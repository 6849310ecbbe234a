// Positions as CSV, a row per hop.
#ifndef COLLAPARTE_IO_TAKES_POSITION_CSV_H
#define COLLAPARTE_IO_TAKES_POSITION_CSV_H

#include "collaparte/conductor.h"
#include "io/scores/repertoire.h"

#include <stdio.h>

/// Those that every such file has.
#define CP_POSITION_CSV_COLUMNS "seconds,quarter,bar,beat,bpm,confidence,state,clock"

// A ReMAS parameter file adds the column `frame`, and a repertoire with names adds `piece`.
// A failed write shows in ferror().

void cp_position_csv_header(FILE* csv, const CpRepertoire* repertoire);
void cp_position_csv_row(FILE* csv, const CpRepertoire* repertoire, double seconds,
                         const CpEstimate* estimate, const CpPhase* phase);

/// Writes the cells `quarter`, `bar` and `beat`, each with a comma after it.
void cp_position_csv_place(FILE* csv, const CpScore* score, double quarter);

#endif

// Paths as cells of CSV.
#ifndef COLLAPARTE_IO_CSV_H
#define COLLAPARTE_IO_CSV_H

#include <stdio.h>

/// Writes a path, in quotes if it needs them. One that a spreadsheet would run as a formula gets
/// "./" in front.
void cp_csv_put_path(FILE* csv, const char* path);

#endif

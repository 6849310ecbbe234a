// The rehearsals file: what was learnt of a soloist's timing in one piece, as text.
#ifndef COLLAPARTE_IO_TAKES_REHEARSALS_FILE_H
#define COLLAPARTE_IO_TAKES_REHEARSALS_FILE_H

#include "collaparte/repertoire.h"

#include <stdio.h>

/// Gives the file's rehearsals to each piece that it is of, and fails if there is none. The parts
/// must have been chosen. If the file `may_be_new` and is missing or empty, the first piece gets
/// rehearsals that know nothing. cp_repertoire_clear() frees them, even after a failure.
CpStatus cp_rehearsals_file_load(const char* path, bool may_be_new, CpRepertoire* repertoire,
                                 CpError* error);

void cp_rehearsals_file_put(FILE* stream, CpRehearsals* rehearsals);

/// Replaces the file whole, or leaves it as it was.
CpStatus cp_rehearsals_file_save(const char* path, CpRehearsals* rehearsals, CpError* error);

#endif

// A repertoire loaded from files and folders.
#ifndef COLLAPARTE_IO_SCORES_REPERTOIRE_H
#define COLLAPARTE_IO_SCORES_REPERTOIRE_H

#include "collaparte/repertoire.h"
#include "io/problem.h"

enum {
  CP_MAX_REPERTOIRE_ITEMS = 30000000, ///< Notes, messages, bars and tempos, in all scores
  CP_ITEMS_OF_A_TEXT = 20, ///< A marker or part counts as so many, for the memory that it may take
};

/// Loads one or more score files and folders of them, on all cores. A bad score in a folder goes
/// to `on_problem` and is left out; one that was named is an error. Of a folder's files for one
/// piece, the MusicXML is taken. It has names unless there is just one file. Clear it even after a
/// failure.
CpStatus cp_repertoire_load(const char* const* paths, size_t n_paths, CpOnProblem* on_problem,
                            CpRepertoire* repertoire, CpError* error);

void cp_repertoire_drop_rehearsals(CpRepertoire* repertoire);

/// It accepts a repertoire that is all zero.
void cp_repertoire_clear(CpRepertoire* repertoire);

#endif

// The scores that a player may play, with their names.
#ifndef COLLAPARTE_IO_SCORES_REPERTOIRE_H
#define COLLAPARTE_IO_SCORES_REPERTOIRE_H

#include "collaparte/score.h"
#include "io/problem.h"

enum {
  CP_MAX_REPERTOIRE_ITEMS = 30000000, ///< Notes, messages, bars and tempos, in all scores
  CP_ITEMS_OF_A_TEXT = 20, ///< A marker or part counts as so many, for the memory that it may take
};

/// Indexed by an estimate's `piece`.
typedef struct {
  const CpScore** scores;
  char** names; ///< Printable and all different; NULL if the user gave just one file
  size_t count;
  const CpScore** solos; ///< The player's parts alone; `scores`, unless `followed` is set
  bool** followed;       ///< For each part, whether it is the player's; NULL if all are
} CpRepertoire;

/// Loads one or more score files and folders of them, on all cores. A bad score in a folder goes
/// to `on_problem` and is left out; one that was named is an error. Of a folder's files for one
/// piece, the MusicXML is taken. Clear it even after a failure.
CpStatus cp_repertoire_load(const char* const* paths, size_t n_paths, CpOnProblem* on_problem,
                            CpRepertoire* repertoire, CpError* error);

/// It accepts a repertoire that is all zero.
void cp_repertoire_clear(CpRepertoire* repertoire);

#endif

// Which parts of each piece the player plays.
#ifndef COLLAPARTE_CLI_SCORES_FOLLOWED_PARTS_H
#define COLLAPARTE_CLI_SCORES_FOLLOWED_PARTS_H

#include "io/scores/repertoire.h"

/// Fills in the repertoire's `solos` and `followed`. A part is a name or a number from 1, and a
/// name stands for every part that has it. Each piece must have at least one of the parts, and each
/// part must be in some piece.
CpStatus cp_followed_parts_choose(const char* const* parts, size_t n_parts,
                                  CpRepertoire* repertoire, CpError* error);

#endif

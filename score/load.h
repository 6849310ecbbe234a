// The loader of a score that is in memory.
#ifndef COLLAPARTE_SCORE_LOAD_H
#define COLLAPARTE_SCORE_LOAD_H

#include "collaparte/score.h"

#include <stdint.h>

/// cp_score_load() on a file that is in memory. Messages do not name the file.
CpStatus cp_score_parse(const uint8_t* bytes, size_t size, CpScore** score, CpError* error);

#endif

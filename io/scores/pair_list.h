// A text file that lists a score and a recording on each line.
#ifndef COLLAPARTE_IO_SCORES_PAIR_LIST_H
#define COLLAPARTE_IO_SCORES_PAIR_LIST_H

#include "collaparte/status.h"
#include "io/problem.h"

#include <stddef.h>

enum {
  CP_MAX_LIST_BYTES = 16 << 20
};

/// Relative paths have the list's folder put before them.
typedef struct {
  char* score_path;
  char* audio_path;
  size_t line; ///< From 1
} CpPair;

typedef struct {
  CpPair* pairs;
  size_t count;
  size_t n_bad_lines;
} CpPairList;

/// A bad line goes to `on_problem` and is counted. A list with no pair is an error.
/// Clear it even after a failure.
CpStatus cp_pair_list_read(const char* path, CpOnProblem* on_problem, CpPairList* list,
                           CpError* error);
void cp_pair_list_clear(CpPairList* list);

#endif

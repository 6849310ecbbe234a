// Where the results of a list of recordings go.
#ifndef COLLAPARTE_OFFLINE_CSV_PATHS_H
#define COLLAPARTE_OFFLINE_CSV_PATHS_H

#include "io/scores/pair_list.h"

#include <stdbool.h>

typedef struct {
  char* path;
  const char* obstacle; ///< What is there that must not be replaced, such as "an input"; or NULL
} CpCsvPath;

/// Gives each pair a path in `folder`, named after the part of its recording's path that is not
/// common to all. Names that would be the same, in any case, get "~LINE". Returns NULL if memory
/// ran out.
CpCsvPath* cp_csv_paths_new(const CpPairList* list, const char* list_path, const char* folder);
void cp_csv_paths_free(CpCsvPath* paths, size_t count);

#endif

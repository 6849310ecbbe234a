// Finds the score and the recording in a line of a list.
#ifndef COLLAPARTE_IO_SCORES_PAIR_LINE_H
#define COLLAPARTE_IO_SCORES_PAIR_LINE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/// What a header says. All zero if there has been none.
typedef struct {
  char separator;
  size_t score, audio; ///< From 1
} CpColumns;

typedef struct {
  char texts[2][PATH_MAX]; ///< The score and the recording
  size_t count;            ///< How many cells could be one of them
} CpCells;

/// Sets `columns` if the line is a header that names both.
void cp_pair_line_find_columns(const char* line, CpColumns* columns);

/// Takes the header's columns if the line fills them, or else all its cells that are not empty.
/// Returns whether that made a pair.
bool cp_pair_line_split(const char* line, const CpColumns* columns, CpCells* cells);

#endif

// Finds the score files that a user's paths stand for.
#ifndef COLLAPARTE_IO_SCORES_SCORE_FILES_H
#define COLLAPARTE_IO_SCORES_SCORE_FILES_H

#include "collaparte/status.h"
#include "io/problem.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char* path;
  const char* name; ///< The end of `path`: that within the folder if only a folder was given
  bool in_folder;   ///< It was found, not named
} CpScoreFile;

typedef struct {
  CpScoreFile* items;
  size_t count;
} CpScoreFiles;

/// Lists each path that is not a folder, and the score files in and below each that is, sorted by
/// name and without hidden ones. No path is listed twice. A folder with no score is an error.
/// Clear the list even after a failure.
CpStatus cp_score_files_find(const char* const* paths, size_t n_paths, CpOnProblem* on_problem,
                             CpScoreFiles* files, CpError* error);
void cp_score_files_clear(CpScoreFiles* files);

/// Whether two files that were found in a folder differ only in their extensions, and `file` is
/// MusicXML and the better of them.
bool cp_score_file_supersedes(const CpScoreFile* file, const CpScoreFile* other);

#endif

// An output file that appears whole or not at all. One that it replaces keeps its links and mode.
#ifndef COLLAPARTE_IO_WHOLE_FILE_H
#define COLLAPARTE_IO_WHOLE_FILE_H

#include "collaparte/status.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct {
  FILE* stream;
  const char* path;
  char* target;       ///< Where the path's symbolic links lead
  char* draft_path;   ///< A hidden file beside that
  bool replaces_data; ///< A file is there that is not empty
  bool skips_sync;    ///< Set it not to wait for the disk, at the risk of a power cut
} CpWholeFile;

/// `path` must outlive the file.
CpStatus cp_whole_file_open(const char* path, CpWholeFile* file, CpError* error);

/// Closes an open file, given the `status` of writing it. If all is well it replaces whatever is at
/// its path; otherwise it is removed. Returns the first failure.
CpStatus cp_whole_file_close(CpWholeFile* file, CpStatus status, CpError* error);

/// For a signal handler that is about to end the program: removes the drafts of open files.
void cp_whole_file_remove_drafts(void);

#endif

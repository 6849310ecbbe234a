// The user's data folder, where `rehearse` keeps what it learns.
#ifndef COLLAPARTE_CLI_HISTORY_DATA_FOLDER_H
#define COLLAPARTE_CLI_HISTORY_DATA_FOLDER_H

#include "collaparte/status.h"

#include <limits.h>
#include <stddef.h>

typedef struct {
  char text[PATH_MAX];
} CpDataPath;

/// Gives $XDG_DATA_HOME/collaparte/KIND/LABEL-HASH.txt, and makes its folders. The label, which may
/// be any text, is only for the eye; the hash is of it and of the key.
CpStatus cp_data_path(const char* kind, const char* label, const void* key, size_t key_bytes,
                      CpDataPath* path, CpError* error);

#endif

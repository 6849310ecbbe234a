// A small text file as people save it, line by line.
#ifndef COLLAPARTE_IO_TEXT_FILE_H
#define COLLAPARTE_IO_TEXT_FILE_H

#include "collaparte/status.h"

#include <stddef.h>

typedef struct {
  const char* path;
  size_t line;      ///< The number of the line last given, from 1
  int folder_bytes; ///< How much of `path` goes before a path that is relative to it
  char* text;
  char* rest;
} CpTextFile;

/// Reads UTF-8, or UTF-16 with a byte order mark. `path` must outlive the file. Clear it even after
/// a failure.
CpStatus cp_text_file_read(const char* path, size_t max_bytes, CpTextFile* file, CpError* error);
void cp_text_file_clear(CpTextFile* file);

/// The next line without its LF, CRLF or CR, or NULL. It may be altered, and lasts as the file
/// does.
char* cp_text_file_next(CpTextFile* file);

/// Where a path that the file names leads, from its folder or from ~/. Returns a copy to be freed,
/// or NULL if memory ran out.
char* cp_text_file_resolve(const CpTextFile* file, const char* path);

/// Puts the file's name and the current line before the message of a failure. A wrong argument
/// becomes CP_ERR_FORMAT, since it is the file that is wrong.
CpStatus cp_text_file_blame(const CpTextFile* file, CpStatus status, CpError* error);

#endif

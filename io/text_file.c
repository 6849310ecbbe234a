#include "io/text_file.h"

#include "base/encoding.h"
#include "base/error.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

static CpStatus read_stream(FILE* stream, size_t room, size_t max_bytes, CpTextFile* file,
                            CpError* error) {
  static const char rich_text[] = "{\\rtf";
  size_t size = fread(file->text, 1, room, stream);
  if (ferror(stream)) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", file->path);
  }
  const bool is_too_large = size > max_bytes;
  char* const decoded = cp_utf16_decode(file->text, &size);
  if (decoded) {
    free(file->text);
    file->text = decoded;
  }
  if (strlen(file->text) < size || strncmp(file->text, rich_text, strlen(rich_text)) == 0) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: not plain text; save it as UTF-8 text", file->path);
  }
  if (is_too_large) {
    return CP_FAIL(error, CP_ERR_LIMIT, "%s: this kind of file may have at most %zu MiB",
                   file->path, max_bytes >> 20U);
  }
  file->rest = file->text + cp_utf8_mark_bytes(file->text, size);
  return CP_OK;
}

CpStatus cp_text_file_read(const char* path, size_t max_bytes, CpTextFile* file, CpError* error) {
  struct stat entry;
  const bool has_folder =
      stat(path, &entry) == 0 && S_ISREG(entry.st_mode) && strcmp(path, "/dev/stdin") != 0;
  // A byte more than the limit shows that a file is past it. Untouched pages cost nothing.
  const size_t room = (has_folder ? MIN((size_t)entry.st_size, max_bytes) : max_bytes) + 1;
  *file = (CpTextFile){.path = path,
                       .folder_bytes = has_folder ? (int)(basename(path) - path) : 0,
                       .text = calloc(room + 1, 1)};
  if (!file->text) {
    return CP_FAIL(error, CP_ERR_MEMORY, "%s: out of memory", path);
  }
  FILE* const stream = fopen(path, "re");
  if (!stream) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", path);
  }
  const CpStatus status = read_stream(stream, room, max_bytes, file, error);
  fclose(stream);
  return status;
}

void cp_text_file_clear(CpTextFile* file) {
  free(file->text);
  *file = (CpTextFile){0};
}

char* cp_text_file_next(CpTextFile* file) {
  char* const line = file->rest;
  if (!line || !*line) {
    return NULL;
  }
  char* const end = line + strcspn(line, "\r\n");
  file->rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
  file->line += 1;
  *end = '\0';
  return line;
}

char* cp_text_file_resolve(const CpTextFile* file, const char* path) {
  const char* const home = secure_getenv("HOME");
  char* resolved = NULL;
  if (home && strncmp(path, "~/", 2) == 0) {
    return asprintf(&resolved, "%s%s", home, path + 1) < 0 ? NULL : resolved;
  }
  const int folder_bytes = *path == '/' ? 0 : file->folder_bytes;
  return asprintf(&resolved, "%.*s%s", folder_bytes, file->path, path) < 0 ? NULL : resolved;
}

CpStatus cp_text_file_blame(const CpTextFile* file, CpStatus status, CpError* error) {
  if (status != CP_OK && error) {
    const CpError cause = *error;
    cp_explain(error, "%s:%zu: %s", file->path, file->line, cause.message);
  }
  return status == CP_ERR_ARGUMENT ? CP_ERR_FORMAT : status;
}

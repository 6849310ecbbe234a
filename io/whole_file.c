#include "io/whole_file.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

CpStatus cp_whole_file_open(const char* path, CpWholeFile* file, CpError* error) {
  *file = (CpWholeFile){.path = path};
  const char* const name = basename(path);
  unsigned mark = 0; // Unlike mkstemp(), fopen() gives the permissions that the user expects
  if (getrandom(&mark, sizeof mark, 0) < 0 ||
      asprintf(&file->draft_path, "%.*s.%s.%08x", (int)(name - path), path, name, mark) < 0) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", path);
  }
  file->stream = fopen(file->draft_path, "wxe");
  if (!file->stream) {
    cp_explain(error, "%s: %m", path);
    free(file->draft_path);
    return CP_ERR_IO;
  }
  return CP_OK;
}

CpStatus cp_whole_file_close(CpWholeFile* file, CpStatus status, CpError* error) {
  FILE* const stream = file->stream;
  if (status == CP_OK && (fflush(stream) != 0 || ferror(stream) || fdatasync(fileno(stream)) != 0 ||
                          rename(file->draft_path, file->path) != 0)) {
    status = CP_FAIL(error, CP_ERR_IO, "%s: %m", file->path);
  }
  fclose(stream);
  if (status != CP_OK) {
    unlink(file->draft_path);
  }
  free(file->draft_path);
  return status;
}

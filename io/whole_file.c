#include "io/whole_file.h"

#include "base/error.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum {
  MAX_LISTED = 16,
  MAX_NAME_BYTES = NAME_MAX - 10, // Leaves room for the marks of a draft
};

/// The drafts that a signal removes.
static _Atomic(const char*) listed[MAX_LISTED];
static atomic_bool is_ending;

static void replace_in_list(const char* old_path, const char* new_path) {
  for (size_t i = 0; i < MAX_LISTED; ++i) {
    const char* expected = old_path;
    if (atomic_compare_exchange_strong(&listed[i], &expected, new_path)) {
      return;
    }
  }
}

void cp_whole_file_remove_drafts(void) {
  is_ending = true;
  for (size_t i = 0; i < MAX_LISTED; ++i) {
    const char* const path = listed[i];
    if (path) {
      unlink(path);
    }
  }
}

static void forget_draft(CpWholeFile* file) {
  replace_in_list(file->draft_path, NULL);
  if (is_ending) { // A handler on another thread may be reading it, so the list keeps it
    replace_in_list(NULL, file->draft_path);
  } else {
    free(file->draft_path);
  }
}

/// Closing a descriptor is enough to learn of a network file system's late errors.
static int settle(const CpWholeFile* file) {
  return file->skips_sync ? close(dup(fileno(file->stream))) : fdatasync(fileno(file->stream));
}

CpStatus cp_whole_file_open(const char* path, CpWholeFile* file, CpError* error) {
  *file = (CpWholeFile){.path = path};
  const char* const name = basename(path);
  unsigned mark = 0; // Unlike mkstemp(), fopen() gives the permissions that the user expects
  if (getrandom(&mark, sizeof mark, 0) < 0 ||
      asprintf(&file->draft_path, "%.*s.%.*s.%08x", (int)(name - path), path, MAX_NAME_BYTES, name,
               mark) < 0) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", path);
  }
  replace_in_list(NULL, file->draft_path);
  file->stream = fopen(file->draft_path, "wxe");
  if (!file->stream) {
    cp_explain(error, "%s: %m", path);
    forget_draft(file);
    return CP_ERR_IO;
  }
  return CP_OK;
}

CpStatus cp_whole_file_close(CpWholeFile* file, CpStatus status, CpError* error) {
  FILE* const stream = file->stream;
  if (status == CP_OK && (fflush(stream) != 0 || ferror(stream) || settle(file) != 0 ||
                          rename(file->draft_path, file->path) != 0)) {
    status = CP_FAIL(error, CP_ERR_IO, "%s: %m", file->path);
  }
  fclose(stream);
  if (status != CP_OK) {
    unlink(file->draft_path);
  }
  forget_draft(file);
  return status;
}

#include "io/whole_file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
  MAX_LISTED = 16,
  MAX_ATTRIBUTE_BYTES = 4096,     // All that ext4 keeps for a file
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

static void forget_paths(CpWholeFile* file) {
  free(file->target);
  replace_in_list(file->draft_path, NULL);
  if (is_ending) { // A handler on another thread may be reading it, so the list keeps it
    replace_in_list(NULL, file->draft_path);
  } else {
    free(file->draft_path);
  }
}

/// Closing a descriptor is enough to learn of a network file system's late errors.
static bool settle(const CpWholeFile* file, int descriptor) {
  return (file->skips_sync ? close(dup(descriptor)) : fdatasync(descriptor)) == 0;
}

/// Gives the draft the owner, mode, access list and other attributes of the file that it replaces,
/// as far as this user and the file system may.
static void inherit(int draft, const char* path, const struct stat* old) {
  if (fchown(draft, old->st_uid, old->st_gid) != 0) {
    (void)!fchown(draft, (uid_t)-1, old->st_gid);
  }
  char names[MAX_ATTRIBUTE_BYTES];
  char value[MAX_ATTRIBUTE_BYTES];
  const ssize_t n_bytes = listxattr(path, names, sizeof names);
  for (ssize_t at = 0; at < n_bytes; at += (ssize_t)strlen(names + at) + 1) {
    const ssize_t size = getxattr(path, names + at, value, sizeof value);
    if (size >= 0) {
      fsetxattr(draft, names + at, value, (size_t)size, 0);
    }
  }
  fchmod(draft, old->st_mode & ACCESSPERMS);
}

static bool open_draft(CpWholeFile* file, const struct stat* old) {
  const char* const name = basename(file->target);
  unsigned mark = 0; // Unlike mkstemp(), open() gives a new file the mode that the user expects
  char* path = NULL;
  if (getrandom(&mark, sizeof mark, 0) < 0 ||
      asprintf(&path, "%.*s.%.*s.%08x", (int)(name - file->target), file->target, MAX_NAME_BYTES,
               name, mark) < 0) {
    return false;
  }
  file->draft_path = path;
  replace_in_list(NULL, path);
  const int draft =
      open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, old ? S_IRUSR | S_IWUSR : DEFFILEMODE);
  if (draft < 0) {
    return false;
  }
  if (old) {
    inherit(draft, file->target, old);
  }
  file->stream = fdopen(draft, "w");
  if (!file->stream) {
    close(draft);
    unlink(path);
  }
  return file->stream != NULL;
}

CpStatus cp_whole_file_open(const char* path, CpWholeFile* file, CpError* error) {
  *file = (CpWholeFile){.path = path};
  struct stat old;
  const bool exists = stat(path, &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    return CP_FAIL(error, CP_ERR_IO, "%s: it exists, and is not a plain file", path);
  }
  if (!exists && lstat(path, &old) == 0) {
    return CP_FAIL(error, CP_ERR_IO, "%s: it is a link that leads to no file", path);
  }
  file->replaces_data = exists && old.st_size > 0;
  file->target = exists ? realpath(path, NULL) : strdup(path);
  if (!file->target || !open_draft(file, exists ? &old : NULL)) {
    cp_explain(error, "%s: %m", path);
    forget_paths(file);
    return CP_ERR_IO;
  }
  return CP_OK;
}

/// Takes the room first, so that a full disk leaves the target as it was, and no signal cuts in.
static bool copy_over(const CpWholeFile* file, int draft) {
  const off_t size = lseek(draft, 0, SEEK_END);
  const int target = open(file->target, O_WRONLY | O_CLOEXEC);
  if (target < 0) {
    return false;
  }
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  bool is_copied =
      size == 0 || fallocate(target, FALLOC_FL_KEEP_SIZE, 0, size) == 0 || errno == EOPNOTSUPP;
  for (off_t done = 0; is_copied && done < size;) {
    is_copied = sendfile(target, draft, &done, (size_t)(size - done)) > 0;
  }
  is_copied = is_copied && ftruncate(target, size) == 0 && settle(file, target);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  close(target);
  return is_copied && unlink(file->draft_path) == 0;
}

/// Renaming would part a file from its other names, so one with hard links is written over.
static bool put_in_place(const CpWholeFile* file, int draft) {
  struct stat old;
  return stat(file->target, &old) == 0 && old.st_nlink > 1
             ? copy_over(file, draft)
             : settle(file, draft) && rename(file->draft_path, file->target) == 0;
}

CpStatus cp_whole_file_close(CpWholeFile* file, CpStatus status, CpError* error) {
  FILE* const stream = file->stream;
  if (status == CP_OK &&
      (fflush(stream) != 0 || ferror(stream) || !put_in_place(file, fileno(stream)))) {
    status = CP_FAIL(error, CP_ERR_IO, "%s: %m", file->path);
  }
  fclose(stream);
  if (status != CP_OK) {
    unlink(file->draft_path);
  }
  forget_paths(file);
  return status;
}

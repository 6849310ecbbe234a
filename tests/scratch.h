// A private working folder for a group of tests, as cmocka's set-up and tear-down.
#ifndef COLLAPARTE_TESTS_SCRATCH_H
#define COLLAPARTE_TESTS_SCRATCH_H

#include "tests/harness.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

static inline int cp_scratch_enter(void** state) {
  static char folder[] = P_tmpdir "/collaparte-XXXXXX";
  *state = mkdtemp(folder);
  return *state ? chdir(folder) : -1;
}

static inline int cp_scratch_remove(const char* path, const struct stat* entry, int type,
                                    struct FTW* walk) {
  (void)entry, (void)type, (void)walk;
  return remove(path);
}

static inline int cp_scratch_leave(void** state) {
  return nftw(*state, cp_scratch_remove, 8, FTW_DEPTH | FTW_PHYS);
}

static inline void cp_scratch_write(const char* path, const void* bytes, size_t size) {
  FILE* file = fopen(path, "wbe");
  assert_non_null(file);
  assert_int_equal(fwrite(bytes, 1, size, file), size);
  assert_int_equal(fclose(file), 0);
}

static inline void cp_write_text(const char* path, const char* text) {
  cp_scratch_write(path, text, strlen(text));
}

#endif

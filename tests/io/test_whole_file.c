// What a file that is replaced keeps.
#include "io/whole_file.h"
#include "tests/scratch.h"

#include <glob.h>
#include <sys/stat.h>
#include <sys/xattr.h>

static CpStatus replace(const char* path, const char* text, CpStatus outcome) {
  CpWholeFile file;
  assert_int_equal(cp_whole_file_open(path, &file, NULL), CP_OK);
  fputs(text, file.stream);
  const CpStatus status = cp_whole_file_close(&file, outcome, NULL);
  glob_t drafts;
  assert_int_equal(glob("{,*/}.*.????????", GLOB_BRACE, NULL, &drafts), GLOB_NOMATCH);
  globfree(&drafts);
  return status;
}

static void assert_holds(const char* path, const char* text) {
  char found[64] = "";
  FILE* const file = fopen(path, "re");
  assert_non_null(fgets(found, sizeof found, file));
  fclose(file);
  assert_string_equal(found, text);
}

static struct stat entry_of(const char* path) {
  struct stat entry;
  assert_int_equal(lstat(path, &entry), 0);
  return entry;
}

static void its_mode_owner_and_attributes(void** state) {
  (void)state;
  umask(027);
  assert_int_equal(replace("a", "new", CP_OK), CP_OK);
  assert_int_equal(entry_of("a").st_mode & ALLPERMS, 0640);
  const bool has_owner = chown("a", 12, 34) == 0; // Only root may
  const bool has_tag = setxattr("a", "user.tag", "x", 1, 0) == 0;
  static const mode_t modes[] = {0600, 0666, 0750};
  for (size_t i = 0; i < CP_COUNT(modes); ++i) {
    assert_int_equal(chmod("a", modes[i]) || replace("a", "newer", CP_OK), 0);
    assert_int_equal(entry_of("a").st_mode & ALLPERMS, modes[i]);
  }
  assert_holds("a", "newer");
  assert_true(!has_owner || (entry_of("a").st_uid == 12 && entry_of("a").st_gid == 34));
  assert_true(!has_tag || getxattr("a", "user.tag", NULL, 0) == 1);
}

static void its_symbolic_links(void** state) {
  (void)state;
  assert_int_equal(mkdir("set", 0700) || symlink("b", "set/near") || symlink("set/near", "far"), 0);
  CpError error;
  assert_int_equal(cp_whole_file_open("far", &(CpWholeFile){0}, &error), CP_ERR_IO);
  CP_ASSERT_CONTAINS(error.message, "far: it is a link that leads to no file");
  cp_write_text("set/b", "old");
  assert_int_equal(replace("far", "new", CP_OK), CP_OK);
  assert_true(S_ISLNK(entry_of("far").st_mode) && S_ISLNK(entry_of("set/near").st_mode));
  assert_holds("set/b", "new");
}

static void its_other_names(void** state) {
  (void)state;
  cp_write_text("c", "the old text");
  assert_int_equal(link("c", "d"), 0);
  assert_int_equal(replace("c", "half", CP_ERR_FORMAT), CP_ERR_FORMAT);
  assert_holds("d", "the old text");
  static const char* const texts[] = {"short", "longer than the old text"};
  for (size_t i = 0; i < CP_COUNT(texts); ++i) {
    assert_int_equal(replace("c", texts[i], CP_OK), CP_OK);
    assert_holds("d", texts[i]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(its_mode_owner_and_attributes),
      cmocka_unit_test(its_symbolic_links),
      cmocka_unit_test(its_other_names),
  };
  return cmocka_run_group_tests(tests, cp_scratch_enter, cp_scratch_leave);
}

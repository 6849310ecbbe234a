#include "tests/jack_client/take.h"

#include "tests/cli/run.h"
#include "tests/harness.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>

/// The one file in a folder with an extension.
static const char* find(const char* folder, const char* extension) {
  static char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/*.%s", folder, extension);
  glob_t found;
  assert_int_equal(glob(path, 0, NULL, &found), 0);
  assert_int_equal(found.gl_pathc, 1);
  snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
  globfree(&found);
  return path;
}

const char* cp_take_read(const char* folder, const char* extension) {
  static char text[1 << 18];
  return cp_read_text(find(folder, extension), text, sizeof text);
}

int cp_take_check_replay(const char* folder) {
  char arguments[PATH_MAX + 64];
  snprintf(arguments, sizeof arguments, "replay --device cpu --config '%s'", find(folder, "ini"));
  const CpRun run = cp_run(arguments);
  if (run.status != 0) {
    CP_FAIL_TEST("%s", run.err);
  }
  const char* replayed = run.out;
  int n_rows = -1;
  for (const char* row = cp_take_read(folder, "csv"); *row; ++n_rows) {
    const char* const end = strchr(row, '\n');
    assert_non_null(end);
    const size_t length = (size_t)((const char*)memrchr(row, ',', (size_t)(end - row)) - row);
    if (strncmp(row, replayed, length + 1) != 0) {
      CP_FAIL_TEST("recorded %.*s, but replayed %.60s", (int)length, row, replayed);
    }
    row = end + 1;
    replayed = strchr(replayed, '\n') + 1;
  }
  return n_rows;
}

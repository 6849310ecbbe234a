#include "tests/jack_client/take.h"

#include "tests/cli/run.h"
#include "tests/jack_client/fixture.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <sys/wait.h>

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

static void keep_output(void) {
  const int file = creat("replayed.csv", 0666);
  if (file >= 0) {
    dup2(file, STDOUT_FILENO);
  }
}

int cp_take_check_replay(const char* folder) {
  const char* const command[] = {
      CP_COPY, "replay", "--device", "cpu", "--config", find(folder, "ini"), NULL};
  int status = -1;
  waitpid(cp_spawn(command, keep_output), &status, 0);
  assert_int_equal(status, 0);
  static char text[1 << 18];
  const char* replayed = cp_read_text("replayed.csv", text, sizeof text);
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

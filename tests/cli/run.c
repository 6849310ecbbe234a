#include "tests/cli/run.h"

#include "tests/harness.h"

#include <stdio.h>
#include <sys/wait.h>

static const char* read_text(const char* path, char* text, size_t room) {
  FILE* file = fopen(path, "re");
  assert_non_null(file);
  const size_t size = fread(text, 1, room - 1, file);
  assert_true(feof(file));
  fclose(file);
  text[size] = '\0';
  return text;
}

CpRun cp_run(const char* arguments) {
  static char out[1 << 20];
  static char err[1 << 16];
  char command[8192];
  snprintf(command, sizeof command, "'%s' >out.txt 2>err.txt %s", CP_PROGRAM, arguments);
  const int outcome = system(command); // NOLINT(cert-env33-c): the tests' own words
  assert_true(WIFEXITED(outcome));
  return (CpRun){WEXITSTATUS(outcome), read_text("out.txt", out, sizeof out),
                 read_text("err.txt", err, sizeof err)};
}

void cp_assert_fails(const char* arguments, int status, const char* cause) {
  const CpRun run = cp_run(arguments);
  CP_ASSERT_CONTAINS(run.err, cause);
  assert_int_equal(run.status, status);
  assert_string_equal(run.out, "");
}

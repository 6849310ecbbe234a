#include "tests/cli/run.h"

#include "tests/harness.h"

#include <stdio.h>
#include <sys/wait.h>

const char* cp_read_text(const char* path, char* text, size_t room) {
  FILE* file = fopen(path, "re");
  assert_non_null(file);
  const size_t size = fread(text, 1, room - 1, file);
  assert_true(feof(file));
  fclose(file);
  text[size] = '\0';
  return text;
}

size_t cp_count_lines(const char* text) {
  size_t count = 0;
  for (; *text; ++text) {
    count += *text == '\n';
  }
  return count;
}

const char* cp_format(const char* format, ...) {
  static char text[1024];
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  assert_in_range(length, 0, sizeof text - 1);
  return text;
}

CpRun cp_run(const char* arguments) {
  return cp_run_under("", arguments);
}

CpRun cp_run_under(const char* wrapper, const char* arguments) {
  static char out[1 << 20];
  static char err[1 << 16];
  char command[8192];
  snprintf(command, sizeof command, "%s '%s' >out.txt 2>err.txt %s", wrapper, CP_PROGRAM,
           arguments);
  const int outcome = system(command); // NOLINT(cert-env33-c): the tests' own words
  assert_true(WIFEXITED(outcome));
  return (CpRun){WEXITSTATUS(outcome), cp_read_text("out.txt", out, sizeof out),
                 cp_read_text("err.txt", err, sizeof err)};
}

void cp_assert_fails(const char* arguments, int status, const char* cause) {
  const CpRun run = cp_run(arguments);
  CP_ASSERT_CONTAINS(run.err, cause);
  assert_int_equal(run.status, status);
  assert_string_equal(run.out, "");
}

void cp_assert_runs(const char* arguments, const char* message) {
  cp_assert_fails(arguments, 0, message);
}

// Runs the built program as a user would.
#ifndef COLLAPARTE_TESTS_CLI_RUN_H
#define COLLAPARTE_TESTS_CLI_RUN_H

#include <stddef.h>

typedef struct {
  int status;
  const char* out;
  const char* err;
} CpRun;

/// The text lasts until the next call.
__attribute__((format(printf, 1, 2))) const char* cp_format(const char* format, ...);

/// `arguments` are read by a shell, so they may redirect. The text lasts until the next run.
CpRun cp_run(const char* arguments);

/// The same, with a command such as `timeout 1` before the program.
CpRun cp_run_under(const char* wrapper, const char* arguments);

/// Asserts success, a `message` on stderr, and nothing on stdout.
void cp_assert_runs(const char* arguments, const char* message);

/// Asserts an exit status, a message on stderr that holds `cause`, and nothing on stdout.
void cp_assert_fails(const char* arguments, int status, const char* cause);

/// Reads a whole file into `text`, and returns that.
const char* cp_read_text(const char* path, char* text, size_t room);

size_t cp_count_lines(const char* text);

#endif

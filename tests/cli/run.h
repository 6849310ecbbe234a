// Runs the built program as a user would.
#ifndef COLLAPARTE_TESTS_CLI_RUN_H
#define COLLAPARTE_TESTS_CLI_RUN_H

typedef struct {
  int status;
  const char* out;
  const char* err;
} CpRun;

/// `arguments` are read by a shell, so they may redirect. The text lasts until the next run.
CpRun cp_run(const char* arguments);

/// Asserts an exit status, a message on stderr that holds `cause`, and nothing on stdout.
void cp_assert_fails(const char* arguments, int status, const char* cause);

#endif

// Assertions for tests of files and messages.
#ifndef COLLAPARTE_TESTS_HARNESS_H
#define COLLAPARTE_TESTS_HARNESS_H

#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

#define CP_COUNT(array) (sizeof(array) / sizeof *(array))

/// Fails the test. cmocka jumps out; abort() tells static analysis that nothing follows.
#define CP_FAIL_TEST(...)                                                                          \
  do {                                                                                             \
    fail_msg(__VA_ARGS__);                                                                         \
    abort();                                                                                       \
  } while (0)

#define CP_ASSERT_CONTAINS(text, part)                                                             \
  do {                                                                                             \
    if (!strstr(text, part)) {                                                                     \
      CP_FAIL_TEST("\"%s\" is not in \"%.2000s\"", part, text);                                    \
    }                                                                                              \
  } while (0)

#endif

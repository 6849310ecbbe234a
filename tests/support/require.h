// Test tools have no use for a failure but to end the program with its cause.
#ifndef COLLAPARTE_TESTS_SUPPORT_REQUIRE_H
#define COLLAPARTE_TESTS_SUPPORT_REQUIRE_H

#include "base/grow.h"

#include <err.h>
#include <stdbool.h>
#include <stdlib.h>

static inline void cp_require(bool condition, const char* complaint) {
  if (!condition) {
    errx(EXIT_FAILURE, "%s", complaint);
  }
}

/// Allocates `count` zeroed items.
static inline void* cp_allocate(size_t count, size_t size) {
  void* const items = calloc(count ? count : 1, size);
  cp_require(items != NULL, "out of memory");
  return items;
}

/// Appends an item, which may be a compound literal.
#define CP_ADD(items, count, ...)                                                                  \
  cp_require(CP_APPEND(items, count, (__VA_ARGS__), NULL) == CP_OK, "out of memory")

#endif

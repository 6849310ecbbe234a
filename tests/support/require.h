// Test tools have no use for a failure but to end the program with its cause.
#ifndef COLLAPARTE_TESTS_SUPPORT_REQUIRE_H
#define COLLAPARTE_TESTS_SUPPORT_REQUIRE_H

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

/// Makes room for one more item in an array of `count`, which doubles at each power of two.
static inline void* cp_make_room(void* items, size_t count, size_t size) {
  if ((count & (count - 1)) != 0) {
    return items;
  }
  void* const larger = reallocarray(items, count ? 2 * count : 1, size);
  cp_require(larger != NULL, "out of memory");
  return larger;
}

#endif

// Finding things: by a number in a sorted array, and in the trees of tsearch().
#ifndef COLLAPARTE_BASE_SEARCH_H
#define COLLAPARTE_BASE_SEARCH_H

#include <math.h>
#include <search.h>
#include <stddef.h>

/// For qsort().
static inline int cp_compare_floats(const void* a, const void* b) {
  return (*(const float*)a > *(const float*)b) - (*(const float*)a < *(const float*)b);
}

/// How many keys are at most `value`. They are in order, and `stride` bytes apart.
static inline size_t cp_count_up_to(const double* first_key, size_t stride, size_t count,
                                    double value) {
  size_t low = 0;
  while (low < count) {
    const size_t middle = low + (count - low) / 2;
    const double* const key = (const void*)((const char*)first_key + middle * stride);
    if (*key <= value) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

/// The index of the first item whose field `key` is above `value`, or `count`. Real-time safe.
#define CP_FIRST_ABOVE(items, count, key, value)                                                   \
  ((count) ? cp_count_up_to(&(items)->key, sizeof *(items), count, value) : 0)

/// The same for one that is at least `value`.
#define CP_FIRST_FROM(items, count, key, value)                                                    \
  CP_FIRST_ABOVE(items, count, key, nextafter(value, -INFINITY))

static inline void cp_tree_spare_key(void* key) {
  (void)key;
}

/// Frees a tree that does not own its keys.
static inline void cp_tree_forget(void* tree) {
  tdestroy(tree, cp_tree_spare_key);
}

#endif

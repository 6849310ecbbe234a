// Arrays that grow an item at a time.
#ifndef COLLAPARTE_SCORE_ARRAY_H
#define COLLAPARTE_SCORE_ARRAY_H

#include "base/error.h"

#include <stdlib.h>

/// Makes room for one more item, by doubling whenever the count reaches a power of two.
static inline void* cp_array_grow(void* items, size_t count, size_t item_bytes) {
  return count & (count - 1) ? items : reallocarray(items, count ? 2 * count : 1, item_bytes);
}

#define CP_OUT_OF_MEMORY(error) CP_FAIL(error, (CpStatus)CP_ERR_MEMORY, "out of memory")

/// Appends `item` to an array that began as NULL, and yields a status.
#define CP_APPEND(items, count, item, error)                                                       \
  ({                                                                                               \
    __typeof__(items) grown_ = cp_array_grow(items, count, sizeof *(items));                       \
    if (grown_) {                                                                                  \
      (items) = grown_;                                                                            \
      (items)[(count)++] = (item);                                                                 \
    }                                                                                              \
    (CpStatus)(grown_ ? CP_OK : CP_OUT_OF_MEMORY(error));                                          \
  })

#endif

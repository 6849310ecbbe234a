// Arrays that begin as NULL, and grow.
#ifndef COLLAPARTE_BASE_GROW_H
#define COLLAPARTE_BASE_GROW_H

#include "base/error.h"

#include <stdbool.h>
#include <stdlib.h>

/// Returns `items`, moved if need be. If memory runs out, `room` stays below `count`.
static inline void* cp_grow(void* items, size_t* room, size_t count, size_t item_bytes) {
  void* const grown = count > *room ? reallocarray(items, 2 * count, item_bytes) : NULL;
  *room = grown ? 2 * count : *room;
  return grown ? grown : items;
}

/// Makes room for `count` items, and yields whether there is.
#define CP_GROW(items, room, count)                                                                \
  ((items) = cp_grow(items, &(room), count, sizeof *(items)), (room) >= (count))

/// Appends `item`, and yields a status. An array that grows only so need not keep count of its
/// room, since it can be full only when its count is a power of two.
#define CP_APPEND(items, count, item, error)                                                       \
  ({                                                                                               \
    size_t room_ = (count) & ((count)-1) ? (count) + 1 : (count);                                  \
    const bool has_room_ = CP_GROW(items, room_, (count) + 1);                                     \
    if (has_room_) {                                                                               \
      (items)[(count)++] = (item);                                                                 \
    }                                                                                              \
    (CpStatus)(has_room_ ? CP_OK : CP_OUT_OF_MEMORY(error));                                       \
  })

#endif

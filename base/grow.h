// Arrays that grow, and keep count of their room.
#ifndef COLLAPARTE_BASE_GROW_H
#define COLLAPARTE_BASE_GROW_H

#include <stdbool.h>
#include <stdlib.h>

/// Returns `items`, moved if need be. If memory runs out, `room` stays below `count`.
static inline void* cp_grow(void* items, size_t* room, size_t count, size_t item_bytes) {
  void* const grown = count > *room ? reallocarray(items, 2 * count, item_bytes) : NULL;
  *room = grown ? 2 * count : *room;
  return grown ? grown : items;
}

/// Makes room for `count` items in an array that began as NULL, and yields whether there is.
#define CP_GROW(items, room, count)                                                                \
  ((items) = cp_grow(items, &(room), count, sizeof *(items)), (room) >= (count))

#endif

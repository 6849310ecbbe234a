// A wait-free queue of fixed-size items, for one writing thread and one reading thread.
// All but _init and _clear are real-time safe.
#ifndef COLLAPARTE_BASE_RING_H
#define COLLAPARTE_BASE_RING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char* items;
  size_t item_size;
  size_t capacity;       ///< A power of two, so that the counts below may wrap
  atomic_size_t written; ///< Items ever written; only the writer stores it
  atomic_size_t read;    ///< Items ever read; only the reader stores it
} CpRing;

/// Makes room for at least `capacity` items. Returns false if memory ran out.
bool cp_ring_init(CpRing* ring, size_t item_size, size_t capacity);
/// Frees the items. It accepts a ring that is all zero.
void cp_ring_clear(CpRing* ring);

/// How many items would fit. For the writer.
size_t cp_ring_space(const CpRing* ring);

/// Writes all `count` items, or none and returns false.
bool cp_ring_write(CpRing* ring, const void* items, size_t count);

/// Reads up to `count` items, and returns how many.
size_t cp_ring_read(CpRing* ring, void* items, size_t count);

/// The item that would be read after `n_before` others, or NULL. For the reader.
const void* cp_ring_peek(const CpRing* ring, size_t n_before);

#endif

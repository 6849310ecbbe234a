#include "base/ring.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool cp_ring_init(CpRing* ring, size_t item_size, size_t capacity) {
  *ring = (CpRing){.item_size = item_size, .capacity = 1};
  while (ring->capacity < capacity) {
    ring->capacity *= 2;
  }
  ring->items = malloc(ring->capacity * item_size);
  if (ring->items) {
    // Touch every page now, so that the audio thread does not fault on it. A fill of zero would
    // be compiled into calloc(), which touches none.
    memset(ring->items, 0xFF, ring->capacity * item_size);
  }
  return ring->items != NULL;
}

void cp_ring_clear(CpRing* ring) {
  free(ring->items);
  ring->items = NULL;
}

size_t cp_ring_space(const CpRing* ring) {
  const size_t read = atomic_load_explicit(&ring->read, memory_order_acquire);
  return ring->capacity - (atomic_load_explicit(&ring->written, memory_order_relaxed) - read);
}

bool cp_ring_write(CpRing* ring, const void* items, size_t count) {
  if (count > cp_ring_space(ring)) {
    return false;
  }
  const size_t written = atomic_load_explicit(&ring->written, memory_order_relaxed);
  const size_t at = written & (ring->capacity - 1);
  const size_t head_bytes = MIN(count, ring->capacity - at) * ring->item_size;
  memcpy(ring->items + at * ring->item_size, items, head_bytes);
  memcpy(ring->items, (const char*)items + head_bytes, count * ring->item_size - head_bytes);
  atomic_store_explicit(&ring->written, written + count, memory_order_release);
  return true;
}

size_t cp_ring_read(CpRing* ring, void* items, size_t count) {
  const size_t read = atomic_load_explicit(&ring->read, memory_order_relaxed);
  const size_t n_waiting = atomic_load_explicit(&ring->written, memory_order_acquire) - read;
  count = MIN(count, n_waiting);
  const size_t at = read & (ring->capacity - 1);
  const size_t head_bytes = MIN(count, ring->capacity - at) * ring->item_size;
  memcpy(items, ring->items + at * ring->item_size, head_bytes);
  memcpy((char*)items + head_bytes, ring->items, count * ring->item_size - head_bytes);
  atomic_store_explicit(&ring->read, read + count, memory_order_release);
  return count;
}

const void* cp_ring_peek(const CpRing* ring, size_t n_before) {
  const size_t read = atomic_load_explicit(&ring->read, memory_order_relaxed);
  const size_t n_waiting = atomic_load_explicit(&ring->written, memory_order_acquire) - read;
  const size_t at = (read + n_before) & (ring->capacity - 1);
  return n_before < n_waiting ? ring->items + at * ring->item_size : NULL;
}

// A lock-free queue of fixed-size items, for any number of writing threads and one reading thread.
// All but _init and _clear are real-time safe.
#ifndef COLLAPARTE_BASE_QUEUE_H
#define COLLAPARTE_BASE_QUEUE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char* items;
  atomic_size_t* turns; ///< For each slot, the count at which it is free; one more once it is full
  size_t item_size;
  size_t capacity;       ///< A power of two, so that the counts may wrap
  atomic_size_t claimed; ///< Slots ever given to writers
  size_t read;           ///< Items ever read
} CpQueue;

/// Makes room for at least `capacity` items. Returns false if memory ran out; clear it even then.
bool cp_queue_init(CpQueue* queue, size_t item_size, size_t capacity);
/// It accepts a queue that is all zero.
void cp_queue_clear(CpQueue* queue);

/// A slot to fill in and then commit, or NULL if the queue is full.
void* cp_queue_claim(CpQueue* queue);
void cp_queue_commit(CpQueue* queue, const void* slot);

/// Takes the oldest item, unless there is none or it is not committed yet.
bool cp_queue_read(CpQueue* queue, void* item);

#endif

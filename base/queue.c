#include "base/queue.h"

#include <stdlib.h>
#include <string.h>

bool cp_queue_init(CpQueue* queue, size_t item_size, size_t capacity) {
  *queue = (CpQueue){.item_size = item_size, .capacity = 2};
  while (queue->capacity < capacity && queue->capacity << 1) {
    queue->capacity <<= 1;
  }
  queue->items = calloc(queue->capacity, item_size);
  queue->turns = calloc(queue->capacity, sizeof *queue->turns);
  if (!queue->items || !queue->turns) {
    return false;
  }
  for (size_t i = 0; i < queue->capacity; ++i) {
    atomic_init(&queue->turns[i], i);
  }
  return true;
}

void cp_queue_clear(CpQueue* queue) {
  free(queue->items);
  free(queue->turns);
  *queue = (CpQueue){0};
}

void* cp_queue_claim(CpQueue* queue) {
  for (;;) {
    size_t count = queue->claimed;
    const size_t slot = count & (queue->capacity - 1);
    const ptrdiff_t ahead = (ptrdiff_t)(queue->turns[slot] - count);
    if (ahead < 0) {
      return NULL; // It still holds an item of the last lap
    }
    if (ahead == 0 && atomic_compare_exchange_strong(&queue->claimed, &count, count + 1)) {
      return queue->items + slot * queue->item_size;
    }
  }
}

void cp_queue_commit(CpQueue* queue, const void* slot) {
  queue->turns[(size_t)((const char*)slot - queue->items) / queue->item_size] += 1;
}

bool cp_queue_read(CpQueue* queue, void* item) {
  const size_t slot = queue->read & (queue->capacity - 1);
  if (queue->turns[slot] != queue->read + 1) {
    return false;
  }
  memcpy(item, queue->items + slot * queue->item_size, queue->item_size);
  queue->turns[slot] = queue->read++ + queue->capacity;
  return true;
}

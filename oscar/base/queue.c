#include "base/queue.h"

#include "base/meta.h"

struct queue_block {
  struct queue_block *newer;
  uint32_t first, end;
  uintptr_t addresses[510];
};

bool queue_push(struct queue *queue, uintptr_t address) {
  struct queue_block *block = queue->newest;
  if (!block || block->end == COUNT_OF(block->addresses)) {
    block = meta_alloc(sizeof *block);
    if (!block) return false;
    *(queue->newest ? &queue->newest->newer : &queue->oldest) = block;
    queue->newest = block;
  }
  block->addresses[block->end++] = address;
  return true;
}

uintptr_t queue_oldest(const struct queue *queue) {
  return queue->oldest ? queue->oldest->addresses[queue->oldest->first] : 0;
}

void queue_pop(struct queue *queue) {
  struct queue_block *block = queue->oldest;
  if (++block->first < block->end) return;
  queue->oldest = block->newer;
  if (!queue->oldest) queue->newest = NULL;
  meta_free(block);
}

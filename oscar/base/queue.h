/* A first-in, first-out queue of addresses in Oscar's own memory, where no sweep takes them for
 * pointers. Empty when all zero. The caller does the locking. */
#ifndef OSCAR_BASE_QUEUE_H
#define OSCAR_BASE_QUEUE_H

#include "base/common.h"

struct queue {
  struct queue_block *oldest, *newest;
};

/* False if there is no memory. */
MUST_USE bool queue_push(struct queue *queue, uintptr_t address);

/* 0 if it is empty. */
uintptr_t queue_oldest(const struct queue *queue);

void queue_pop(struct queue *queue);

#endif

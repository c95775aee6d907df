/* Owns the plain heap of mode=blocks and mode=off: private slabs whose slots are reused at once.
 *
 * A freed slot waits in a bin of the freeing thread's cache (heap/cache.h). Bins are filled from,
 * and emptied into, the slabs of a depot. A thread fills from one depot, and a slot goes back to
 * the depot that has its slab. Nothing is kept in an object, so a stray write can't mislead malloc.
 *
 * A depot shares the lock of a usual arena, which these modes leave idle. It covers every change of
 * a slot to or from SLOT_VACANT. Every call is made inside a critical section. */
#ifndef OSCAR_HEAP_PLAIN_H
#define OSCAR_HEAP_PLAIN_H

#include "heap/cache.h"

/* NULL if there is no memory. */
void *plain_alloc(size_t size, size_t alignment, bool zeroed);

/* For a live slot of a slab that has a depot. */
void plain_free(uintptr_t address);

/* Empties the cache's bins. */
void plain_flush(struct cache *cache);

/* Returns vacant pages to the system. True if there were any. */
bool plain_trim(void);

#endif

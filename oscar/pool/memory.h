/* Owns the canonical memory of pools, and the records that find a page's state from its address.
 *
 * A pool is divided into segments, each of which has views of its own. A segment's record is made
 * when it is first needed. LOCK_POOL covers all of pool/, and is held for every call here. */
#ifndef OSCAR_POOL_MEMORY_H
#define OSCAR_POOL_MEMORY_H

#include "base/list.h"

/* Wide, because a slot that is reused before its object stays leaves views sparse. */
enum { SEGMENT_PAGES = 7 * CHUNK_PAGES };
#define SEGMENT (SEGMENT_PAGES * PAGE)

struct pool_page {
  struct piece *pieces; /* pool/pieces.h */
  uint32_t generation;  /* no older view has this page to offer */
  uint16_t piece_count;
  uint16_t views_made; /* for this page's sake, since the last recycling */
};

struct segment {
  uintptr_t start;
  size_t page_count;
  struct generation *views; /* pool/views.h: oldest first */
  uint32_t view_count, next_generation;
  uint64_t used[SEGMENT_PAGES / 64]; /* pages that may hold data */
  struct pool_page pages[];
};

struct pool {
  struct link link;
  uintptr_t start;
  size_t bytes;
  struct list lones;
  size_t dying; /* revocations under way */
  struct segment *segments[];
};

SHARED_VARIABLE struct list pools;

/* NULL if the memory can't be had. */
struct pool *pool_create(size_t bytes);

/* For a pool without shadows or views. */
void pool_destroy(struct pool *pool);

struct pool *pool_at(uintptr_t address);

INLINE size_t pool_segment_count(const struct pool *pool) {
  return divide_up(pool->bytes, SEGMENT);
}

/* NULL if it has no record yet. */
INLINE struct segment *segment_at(const struct pool *pool, uintptr_t address) {
  return pool->segments[(address - pool->start) / SEGMENT];
}

INLINE size_t segment_page_at(const struct segment *segment, uintptr_t address) {
  return (address - segment->start) / PAGE;
}

/* Makes the record if need be; NULL if there is no memory. */
struct segment *segment_need(struct pool *pool, uintptr_t address);

/* With the world stopped and the page map open: visits the pages that may hold data. Reading any
 * other page would allocate it. Stops and returns false if `visit` does, or memory is short. */
MUST_USE bool pool_each_used(struct pool *pool, bool (*visit)(uintptr_t, uintptr_t, void *),
                             void *argument);

#endif

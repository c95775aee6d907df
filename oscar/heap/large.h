/* Owns large objects: private pages in a mapping of their own, at the mark.
 *
 * free moves the pages to fresh addresses, which revokes the old ones and saves faulting them in
 * again. A few such spare blocks are kept. A plain object's pages and addresses are reused as they
 * are, by plain objects only. Every call is made inside a critical section, and takes
 * LOCK_LARGE, but not across a system call. */
#ifndef OSCAR_HEAP_LARGE_H
#define OSCAR_HEAP_LARGE_H

#include "heap/grade.h"
#include "map/chunks.h"
#include "report/report.h"

/* Returns NULL with -errno in *error. `room` is how far the object may grow without moving. */
void *large_alloc(size_t size, size_t room, size_t alignment, bool zeroed, enum grade grade,
                  long *error);

/* `region` is what region_at gave for `address`. False if no live object starts there. */
MUST_USE bool large_free(struct region *region, uintptr_t address, trace_id trace);

/* For linger.c, about a freed object that it keeps. They take no lock. */
size_t large_mapped_bytes(const struct region *region);
void large_discard(struct region *region);

/* Resizes a live object without copying it. Returns its address, or NULL if nothing was done. */
void *large_resize(struct region *region, size_t size, bool may_move, trace_id trace);

INLINE size_t large_usable_size(size_t size) {
  return align_up(max_size(size, 1), PAGE);
}

/* These take no lock. */
enum grade large_grade(const struct region *region);
struct object large_describe(const struct region *region, uintptr_t address);

/* The heap is growing by `bytes`, so spare blocks shrink by as much. SIZE_MAX drops them all. True
 * if there were any. */
bool large_make_way(size_t bytes);

/* With the world stopped. */
void large_scan(void);

#endif

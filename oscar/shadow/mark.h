/* Owns the high-water mark, and the life of each chunk of the shadow range.
 *
 * A chunk is vacant until a region claims it, and dead once that region has been unmapped. The
 * record of a dead region is kept for a while, as history for reports. Only a sweep that found no
 * pointer to a dead chunk makes it vacant again. Takes LOCK_MARK. */
#ifndef OSCAR_SHADOW_MARK_H
#define OSCAR_SHADOW_MARK_H

#include "map/chunks.h"

/* What to map: new private pages if `from` is 0, an alias if `moved_bytes` is 0, or else a move. */
struct source {
  uintptr_t from;
  size_t moved_bytes, bytes;
};

/* Gives `region` addresses for `room` bytes and maps `source` at their start. Returns 0 or -errno:
 * -ENOSPC if the range is used up. */
MUST_USE long mark_claim(struct region *region, size_t room, size_t alignment,
                         struct source source);

/* The same for an alias that the kernel module makes. */
MUST_USE long mark_claim_by_module(struct region *region, struct source source);

/* For a region that has been unmapped. Takes over its record, which came from meta_alloc. */
void mark_retire(struct region *region);

/* Whether the mark has come so far that dead addresses should be recycled. */
bool mark_under_pressure(void);

/* With the world stopped. Drop the history before the scan, and end with one of the other two. */
void mark_drop_history(void);
void mark_recycle(void);
void mark_forget_seen(void);

#endif

/* Owns lingering objects: freed and revoked, but with their bytes kept, so that a report can show
 * them and on_error=continue can resume on them. The oldest go once an arena, or the large objects,
 * have more than `hold_bytes`. Large ones also go when mappings run short.
 *
 * Every call is made inside a critical section. An arena's lock covers its own, and LOCK_LARGE the
 * large ones. */
#ifndef OSCAR_HEAP_LINGER_H
#define OSCAR_HEAP_LINGER_H

#include "heap/arena.h"

INLINE bool linger_is_on(void) {
  return UNLIKELY(oscar_options.debug | oscar_options.on_error) && oscar_options.hold_bytes;
}

/* In place of arena_bury, for an object that has just been revoked. The arena is locked. */
void linger_bury(struct view *view, size_t page);

/* Lets the oldest go. It may destroy any of the locked arena's views. */
void linger_trim(struct arena *arena);

/* Revokes a freed large object where it is. False if it must be unmapped instead. */
MUST_USE bool linger_keep_large(struct region *region, size_t bytes);

/* With the world stopped. */
void linger_scan_large(void);

/* Copies bytes of the lingering object that starts here, from `offset`. False if none does. */
MUST_USE bool linger_copy(uintptr_t start, size_t offset, void *bytes, size_t count);

/* Under LOCK_RESUME: makes the lingering object that starts here accessible, until linger_close. */
MUST_USE bool linger_open(uintptr_t start);
void linger_close(void);

#endif

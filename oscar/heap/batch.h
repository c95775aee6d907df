/* Owns the window of batch mode: freed objects whose shadows wait to be revoked together. Each
 * keeps its slot, and so its own bytes, until then.
 *
 * A view whose objects are all freed is moved whole, which costs far less than guards and spares
 * filling a new page table. So the window closes half at a time, which gives each view a while to
 * get there. The arena is locked, unless noted. */
#ifndef OSCAR_HEAP_BATCH_H
#define OSCAR_HEAP_BATCH_H

#include "base/options.h"
#include "heap/arena.h"

void batch_flush(struct arena *arena);

/* Takes each arena's lock in turn. */
void batch_flush_all(void);

/* Revokes the held objects of one view, in as few calls as their runs allow. */
void batch_revoke_held(struct view *view);

/* Revokes what has waited since before the last call. */
void batch_advance(struct arena *arena);

/* For a view in which no object is live. */
void batch_drain(struct arena *arena, struct view *view);

/* For an object that has just become held. */
INLINE void batch_add(struct arena *arena, struct view *view, size_t bytes) {
  if (!is_linked(&view->waiting)) {
    view->half = arena->newer;
    list_push(&arena->waiting[view->half], &view->waiting);
  }
  if (view->objects == view->held) batch_drain(arena, view);
  arena->waiting_bytes += bytes;
  if (UNLIKELY(++arena->waiting_count >= oscar_options.batch_count / 2 ||
               arena->waiting_bytes >= oscar_options.batch_bytes / 2)) {
    batch_advance(arena);
  }
}

#endif

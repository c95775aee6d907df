/* Owns the window of batch mode: freed objects whose shadows wait to be revoked together. Each
 * keeps its slot, and so its own bytes, until then. The arena is locked, unless noted. */
#ifndef OSCAR_HEAP_BATCH_H
#define OSCAR_HEAP_BATCH_H

#include "base/options.h"
#include "heap/arena.h"

void batch_flush(struct arena *arena);

/* Takes each arena's lock in turn. */
void batch_flush_all(void);

/* Revokes the held objects of one view, in as few calls as their runs allow. */
void batch_revoke_held(struct view *view);

/* For an object that has just become held. */
INLINE void batch_add(struct arena *arena, struct view *view, size_t bytes) {
  if (!is_linked(&view->waiting)) list_push(&arena->waiting, &view->waiting);
  arena->waiting_bytes += bytes;
  if (UNLIKELY(++arena->waiting_count >= oscar_options.batch_count ||
               arena->waiting_bytes >= oscar_options.batch_bytes)) {
    batch_flush(arena);
  }
}

#endif

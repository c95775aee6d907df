#include "heap/batch.h"

#include "heap/pressure.h"
#include "shadow/revoke.h"

void batch_revoke_held(struct view *view) {
  size_t bytes_left = 0;
  for (size_t from, to = 0; view->held && revoke_next_run(view, SHADOW_HELD, &from, &to);) {
    bool revoked = revoke_pages(view, from, to);
    for (size_t page = from; page < to; page++) {
      struct entry entry = view->entries[page];
      if (entry.state != SHADOW_HELD) continue;
      if (revoked) {
        arena_bury(view, page);
      } else {
        bytes_left += entry.size;
      }
    }
  }
  for (; view->unrevoked < view->held; view->unrevoked++) {
    pressure_note_unrevoked(bytes_left / view->held);
  }
}

void batch_flush(struct arena *arena) {
  LIST_EACH (&arena->waiting, struct view, waiting, view) {
    list_remove(&view->waiting);
    if (!arena_settle(view)) batch_revoke_held(view);
  }
  arena->waiting_count = arena->waiting_bytes = 0;
}

void batch_flush_all(void) {
  if (oscar_options.mode != MODE_BATCH) return;
  for (struct arena *arena = arenas; arena < arenas + ARENA_COUNT; arena++) {
    lock(arena_lock(arena));
    batch_flush(arena);
    unlock(arena_lock(arena));
  }
}

#include "heap/batch.h"

#include "heap/linger.h"
#include "heap/pressure.h"
#include "shadow/revoke.h"

void batch_revoke_held(struct view *view) {
  if (LIKELY(revoke_held(view, linger_is_on() ? linger_bury : arena_bury))) return;
  size_t mean_size = arenas[view->arena].held_bytes / arenas[view->arena].held;
  for (; view->unrevoked < view->held; view->unrevoked++) pressure_note_unrevoked(mean_size);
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

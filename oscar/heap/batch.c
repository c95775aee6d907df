#include "heap/batch.h"

#include "heap/lane.h"
#include "heap/linger.h"
#include "heap/pressure.h"
#include "shadow/revoke.h"

void batch_revoke_held(struct view *view) {
  if (LIKELY(revoke_held(view, linger_is_on() ? linger_bury : arena_bury))) return;
  size_t mean_size = arenas[view->arena].held_bytes / arenas[view->arena].held;
  for (; view->unrevoked < view->held; view->unrevoked++) pressure_note_unrevoked(mean_size);
}

void batch_drain(struct arena *arena, struct view *view) {
  struct lane *lane = lane_of(view);
  if (view != lane->current) {
    arena_settle(view);
  } else if (view->half != arena->newer && view_is_worth_moving(view) && !linger_is_on()) {
    lane_close(lane);
  }
}

static void flush_half(struct list *half) {
  LIST_EACH (half, struct view, waiting, view) {
    list_remove(&view->waiting);
    if (!arena_settle(view)) batch_revoke_held(view);
  }
}

void batch_flush(struct arena *arena) {
  flush_half(&arena->waiting[0]);
  flush_half(&arena->waiting[1]);
  arena->waiting_count = arena->waiting_bytes = 0;
}

void batch_advance(struct arena *arena) {
  /* The newer half may be full already, after one big object or with a tiny window. */
  if (oscar_options.batch_count == 1 || arena->waiting_bytes > oscar_options.batch_bytes / 4 * 3) {
    batch_flush(arena);
    return;
  }
  arena->newer = !arena->newer;
  flush_half(&arena->waiting[arena->newer]);
  arena->waiting_count = 0;
  arena->waiting_bytes -= min_size(arena->waiting_bytes, oscar_options.batch_bytes / 2);
}

void batch_flush_all(void) {
  if (oscar_options.mode != MODE_BATCH) return;
  for (struct arena *arena = arenas; arena < arenas + ARENA_COUNT; arena++) {
    lock(arena_lock(arena));
    batch_flush(arena);
    unlock(arena_lock(arena));
  }
}

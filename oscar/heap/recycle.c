#include "heap/recycle.h"

#include "heap/arena.h"
#include "heap/batch.h"
#include "sweep/foreign.h"
#include "sweep/scan.h"

static void assign_held_slots(struct view *view, bool taken) {
  for (size_t page = 0; view->slab && view->held && page < view->pages; page++) {
    struct entry entry = view->entries[page];
    if (entry.state != SHADOW_HELD) continue;
    shared_slab_assign(view->slab, page * PAGE + entry.offset, granules_for(entry.size), taken);
  }
}

size_t recycle_begin(void) {
  size_t held = 0;
  for (struct arena *arena = arenas; arena < arenas + ARENA_COUNT; arena++) {
    batch_flush(arena);
    held += arena->held;
    if (!arena->held) continue;
    LIST_EACH (&arena->views, struct view, region.link, view) assign_held_slots(view, false);
  }
  return held;
}

void recycle_scan_slab(size_t index) {
  const struct shared_slab *slab = shared_slab_at(index);
  if (!slab) return;
  for (size_t from, to = 0; bits_next_run(slab->taken, slab->pages * PAGE_GRANULES, &from, &to);) {
    scan_range(slab->start + from * GRANULE, slab->start + to * GRANULE);
  }
}

static void scan_live_pages(const struct view *view) {
  size_t run = 0;
  for (size_t page = 0; page <= view->pages; page++) {
    if (page < view->pages && view->entries[view_head(view, page)].state == SHADOW_LIVE) continue;
    foreign_scan(view_page(view, run), view_page(view, page));
    run = page + 1;
  }
}

void recycle_scan_private_views(void) {
  for (struct arena *arena = arenas; arena < arenas + ARENA_COUNT; arena++) {
    LIST_EACH (&arena->views, struct view, region.link, view) {
      if (!view->slab) scan_live_pages(view);
    }
  }
}

/* No pointer to these shadows exists, so it does not matter that they are still mapped. */
static void release_held(struct view *view) {
  for (size_t page = 0; view->held && page < view->pages; page++) {
    if (view->entries[page].state == SHADOW_HELD && !view_was_seen(view, page)) {
      arena_bury(view, page);
    }
  }
}

static void offer(struct arena *arena, struct view *view) {
  struct lane *lane = lane_of(view);
  RELAXED_STORE(arena->waste, RELAXED_LOAD(arena->waste) - view->waste);
  view->waste = 0;
  if (view == lane->current || !view->objects) return;
  list_remove(&view->ready);
  /* Each run costs two system calls to open, so short ones are not worth it. */
  if (slab_is_roomy(view->slab) && view_recycle(view) >= view->pages / 2) {
    list_push(&lane->ready, &view->ready);
  }
}

size_t recycle_end(bool complete, bool reuse) {
  size_t held = 0;
  for (struct arena *arena = arenas; arena < arenas + ARENA_COUNT; arena++) {
    LIST_EACH (&arena->views, struct view, region.link, view) assign_held_slots(view, true);
    LIST_EACH (&arena->views, struct view, region.link, view) {
      if (complete) release_held(view);
      if (complete && reuse) offer(arena, view);
      view_forget_seen(view);
    }
    held += arena->held;
    arena->backoff = 0;
  }
  return held;
}

#include "heap/lane.h"

#include "heap/large.h"
#include "heap/pressure.h"

enum {
  FIRST_PAGES = 32,
  /* With a last page, private views next to each other would merge into one mapping, and unmapping
   * one could then fail. */
  PRIVATE_PAGES = CHUNK_PAGES - 1,
  /* The smallest objects fill a slab with 256 views. Far more means that they hold a survivor or
   * two each, and they can be recycled only while their slab has room. */
  SLAB_VIEWS_MAX = 320,
  CHURN_MAX = 64
};

/* A wider slab makes each view last longer, but has more pages to keep and to copy at fork. */
static bool widen(struct lane *lane, struct shared_slab *slab) {
  if (slab->pages == CHUNK_PAGES) return false;
  large_make_way(slab->pages * PAGE);
  shared_slab_widen(slab, (size_t)slab->pages * 2);
  lane->churn = 0;
  return true;
}

static void crowd(struct lane *lane, struct shared_slab *slab) {
  if (widen(lane, slab)) return;
  list_remove(&slab->roomy);
  slab->reopen_at = slab->granules - slab->granules / 8;
}

static struct shared_slab *choose_slab(struct lane *lane, size_t room, size_t alignment,
                                       long *error) {
  LIST_EACH (&lane->roomy, struct shared_slab, roomy, slab) {
    if (slab->views >= SLAB_VIEWS_MAX) continue;
    if (slab->views >= slab->pages / 2 || lane->churn >= CHURN_MAX) widen(lane, slab);
    while (slab_is_roomy(slab)) {
      if (shared_slab_find(slab, 0, slab->pages, room, alignment) != NO_ROOM) return slab;
      crowd(lane, slab);
    }
  }
  size_t pages = lane->slabs ? CHUNK_PAGES : FIRST_PAGES;
  large_make_way(pages * PAGE);
  struct shared_slab *slab = shared_slab_create(pages, error);
  if (!slab) return NULL;
  lane->slabs++;
  list_push(&lane->roomy, &slab->roomy);
  return slab;
}

static void release_if_unused(struct lane *lane, struct shared_slab *slab) {
  if (!slab || slab->views || slab == lane->slab) return;
  list_remove(&slab->roomy);
  lane->slabs--;
  shared_slab_release(slab);
}

void lane_forget_view(struct lane *lane, struct shared_slab *slab) {
  if (slab) slab->views--;
  release_if_unused(lane, slab);
}

static void use_slab(struct lane *lane, struct shared_slab *slab) {
  struct shared_slab *previous = lane->slab;
  lane->slab = slab;
  release_if_unused(lane, previous);
}

void lane_adopt(struct lane *lane, struct arena *arena, struct view *view,
                struct shared_slab *slab) {
  view->arena = (uint8_t)(arena - arenas);
  view->lane = (uint8_t)(lane - arena->lanes);
  view->slab = slab;
  if (slab) slab->views++;
  list_push(&arena->views, &view->region.link);
  lane->churn++;
}

void lane_close(struct lane *lane) {
  struct view *view = lane->current;
  lane->current = NULL;
  if (view) arena_settle(view);
}

static struct view *take_ready(struct lane *lane) {
  LIST_EACH (&lane->ready, struct view, ready, view) {
    list_remove(&view->ready);
    bool outgrown = view->slab && !view->objects && view->pages < view->slab->pages;
    if (slab_is_roomy(view->slab) && !outgrown) return view;
    arena_settle(view);
  }
  return NULL;
}

long lane_advance(struct arena *arena, struct lane *lane, size_t room, size_t alignment) {
  struct view *view = lane->current;
  /* One small recycled view says little about its slab. */
  bool telling = view && view->slab && lane->offered > view->slab->pages / 2;
  if (telling && lane->served < lane->offered / 4) crowd(lane, view->slab);
  lane_close(lane);
  if (lane->slab && lane->churn >= CHURN_MAX) widen(lane, lane->slab);

  view = take_ready(lane);
  if (view) {
    use_slab(lane, view->slab);
  } else {
    long error = 0;
    bool shared = lane != &arena->lanes[PRIVATE_LANE];
    struct shared_slab *slab = shared ? choose_slab(lane, room, alignment, &error) : NULL;
    if (slab) use_slab(lane, slab);
    if (slab || !shared) {
      view = view_create(slab ? slab->start : 0, slab ? slab->pages : PRIVATE_PAGES, &error);
    }
    pressure_check_views(!view);
    if (!view) return error;
    lane_adopt(lane, arena, view, slab);
  }
  lane->current = view;
  lane->offered = view->limit - view->cursor;
  lane->served = 0;
  return 0;
}

/* Owns objects that have a shadow in a view: placing, resizing and revoking them.
 *
 * An arena is a lock and a few lanes. A lane serves a band of sizes from one view at a time. A
 * thread stays with an arena until it finds another thread allocating there; an object goes back to
 * the arena that it came from. Each grade of object has arenas, and so views, of its own. A slot is
 * released only after its shadow has been revoked.
 *
 * Every call is made inside a critical section. */
#ifndef OSCAR_HEAP_ARENA_H
#define OSCAR_HEAP_ARENA_H

#include "base/lock.h"
#include "heap/grade.h"
#include "heap/shared_slab.h"
#include "shadow/view.h"

/* Above this, moving private pages is cheaper than aliasing and guarding shared ones. */
#define SHARED_SIZE_MAX (32 * KIB)

/* The lowest bands have a second lane, for objects that are likely to live long. */
enum { BANDS = 4, LASTING_BANDS = 2, PRIVATE_LANE = BANDS + LASTING_BANDS, LANE_COUNT };
enum { WATCHED_VIEWS = 16 };

struct lane {
  struct view *current;
  struct shared_slab *slab; /* that of the latest view */
  struct list roomy;        /* slabs */
  struct list ready;        /* views that are mapped and have pages to offer */
  uint32_t slabs;
  uint32_t offered, served; /* pages of the current view */
  uint32_t ahead;           /* pages to prefault next */
  uint32_t churn;           /* views made since the slab was widened, or the process forked */
};

struct arena {
  _Alignas(CACHE_LINE) struct lane lanes[LANE_COUNT];
  struct list views;
  struct list waiting[2]; /* views, by the half of the batch window that has their oldest free */
  size_t waiting_count, waiting_bytes; /* in the newer half */
  bool newer;
  size_t held, held_bytes;
  size_t allocations, frees, live_bytes;
  _Atomic size_t waste;                /* the sum over its views */
  struct view *watched[WATCHED_VIEWS]; /* heap/lifetime.h */
  size_t next_watched;
  const void *_Atomic last_user;
  unsigned backoff; /* requests to refuse before asking the kernel again */
  long error;       /* why */
};

SHARED_VARIABLE struct arena arenas[ARENA_COUNT];

INLINE enum lock arena_lock(const struct arena *arena) {
  return LOCK_ARENA + (arena - arenas);
}

INLINE enum grade view_grade(const struct view *view) {
  if (view->arena < USUAL_ARENAS) return GRADE_USUAL;
  return view->arena < USUAL_ARENAS + BLOCK_ARENAS ? GRADE_BLOCK : GRADE_ISOLATED;
}

/* Looks for a place with `room` bytes, so that the object can grow there, and takes `size` of them.
 * Page alignment, or a size above SHARED_SIZE_MAX, gives private zeroed pages. Both may be at most
 * SHADOW_SIZE_MAX. Returns NULL with -errno in *error. */
void *arena_alloc(size_t size, size_t room, size_t alignment, enum grade grade, trace_id trace,
                  long *error);

/* `view` is what region_at gave for `address`. False if no live object starts there. */
MUST_USE bool arena_free(struct view *view, uintptr_t address, trace_id trace);

/* Changes the size of a live object without moving it, if its shadow keeps the same pages. */
MUST_USE bool arena_resize(struct view *view, uintptr_t address, size_t size);

INLINE size_t arena_usable_size(const struct view *view, size_t size) {
  if (view->slab) return granules_for(size) * GRANULE;
  return align_up(max_size(size, 1), PAGE);
}

/* Returns unused memory to the system. True if there was any. */
bool arenas_trim(void);

/* In a fork child, whose rebuilt views have lost their protection key. */
void arenas_after_fork(void);

/* ---- For batch.c, linger.c and recycle.c, with the arena locked or the world stopped ---- */

INLINE struct lane *lane_of(const struct view *view) {
  return &arenas[view->arena].lanes[view->lane];
}

/* Whether the view, once dead, should be refreshed rather than unmapped. */
INLINE bool view_is_worth_moving(const struct view *view) {
  return view->held > view->pages / 16 && view->slab && view->slab == lane_of(view)->slab &&
         !view->guarded;
}

INLINE bool slab_is_roomy(const struct shared_slab *slab) {
  return !slab || is_linked(&slab->roomy);
}

/* For a dying or held object that has been revoked. */
void arena_mark_dead(struct view *view, size_t page);

/* The same, and releases the slot of an object that nothing can reach now. */
void arena_bury(struct view *view, size_t page);

/* Destroys the view if it has no live object and is not in use. True if it did. */
bool arena_settle(struct view *view);

/* Destroys the ready views that hold no object. */
void arena_drop_spare_views(struct arena *arena);

#endif

#include "heap/arena.h"

#include "base/options.h"
#include "base/os.h"
#include "heap/batch.h"
#include "heap/isolation.h"
#include "heap/lane.h"
#include "heap/lifetime.h"
#include "heap/linger.h"
#include "heap/pressure.h"
#include "heap/sizes.h"
#include "map/ledger.h"
#include "report/counters.h"
#include "shadow/mark.h"
#include "shadow/revoke.h"

enum { AHEAD_MIN = 4, AHEAD_MAX = 256, BACKOFF = 256 };

struct arena arenas[ARENA_COUNT];
static THREAD_LOCAL uint8_t own_arena;

#define ARENA_TALLY(name, stats) \
  TALLY_EACH(name, stats, arenas[0].name, ARENA_COUNT, sizeof *arenas)
ARENA_TALLY(allocations, STAT_BIT(allocations) | STAT_BIT(shadowed));
ARENA_TALLY(frees, STAT_BIT(frees));
ARENA_TALLY(live_bytes, STAT_BIT(live_bytes));
ARENA_TALLY(held_bytes, STAT_BIT(quarantine_bytes));

/* A request that fits no gap spends the pages that it skips, so very different sizes stay apart. */
static size_t lane_for(size_t room, size_t alignment, bool lasting) {
  if (alignment >= PAGE || room > SHARED_SIZE_MAX) return PRIVATE_LANE;
  size_t size = max_size(room, alignment);
  size_t band = (size_t)(size > 160) + (size > 1024) + (size > 6 * KIB);
  return band + (lasting && band < LASTING_BANDS ? BANDS : 0);
}

static struct arena *own_arena_for(enum grade grade) {
  if (grade == GRADE_USUAL) return &arenas[own_arena];
  return &arenas[USUAL_ARENAS + (grade - GRADE_BLOCK) * BLOCK_ARENAS + own_arena % BLOCK_ARENAS];
}

static struct arena *enter_own_arena(enum grade grade) {
  struct arena *arena = own_arena_for(grade);
  if (__libc_single_threaded) return arena;
  if (!mutex_try(&locks[arena_lock(arena)].word)) {
    /* Threads that only free would follow to any arena. */
    if (RELAXED_LOAD(arena->last_user) != &own_arena) own_arena = (own_arena + 1) % USUAL_ARENAS;
    arena = own_arena_for(grade);
    lock(arena_lock(arena));
  }
  RELAXED_STORE(arena->last_user, &own_arena);
  return arena;
}

static size_t find_in_run(const struct view *view, size_t room, size_t alignment) {
  if (view->slab) return shared_slab_find(view->slab, view->cursor, view->limit, room, alignment);
  size_t offset = align_up(view->cursor * PAGE, alignment);
  return offset + max_size(room, 1) <= view->limit * PAGE ? offset : NO_ROOM;
}

static size_t find_in_view(struct lane *lane, size_t room, size_t alignment) {
  for (struct view *view = lane->current; view; lane->offered += view->limit - view->cursor) {
    size_t offset = find_in_run(view, room, alignment);
    if (offset != NO_ROOM || !view_next_run(view)) return offset;
  }
  return NO_ROOM;
}

static void *place(struct arena *arena, struct lane *lane, size_t offset, size_t size, size_t spare,
                   trace_id trace) {
  struct view *view = lane->current;
  uintptr_t address = view_hand_out(view, offset, size);
  view_note(view, offset / PAGE, EVENT_ALLOCATED, trace);
  view->cursor = (uint16_t)divide_up(offset + max_size(size + spare, 1), PAGE);
  lane->served += (uint32_t)(view->cursor - offset / PAGE);
  arena->allocations++;
  arena->live_bytes += arena_usable_size(view, size);
  if (!view->slab) return (void *)address;

  shared_slab_assign(view->slab, offset, granules_for(size), true);
  if (UNLIKELY(view->cursor > view->prefaulted)) {
    lane->ahead = (uint32_t)min_size(max_size((size_t)lane->ahead * 2, AHEAD_MIN), AHEAD_MAX);
    view_prefault(view, offset / PAGE, (size_t)view->cursor + lane->ahead - 1,
                  view->slab->existing);
    view->slab->existing = (uint32_t)max_size(view->slab->existing, view->prefaulted);
  }
  return (void *)address;
}

/* A view that has objects has the key already. */
static long isolate_current(struct lane *lane) {
  const struct view *view = lane->current;
  long error = view->objects ? 0 : isolation_apply(view->region.start, view->pages * PAGE);
  if (error) lane_close(lane);
  return error;
}

void *arena_alloc(size_t size, size_t room, size_t alignment, enum grade grade, trace_id trace,
                  long *error) {
  struct arena *arena = enter_own_arena(grade);
  struct lane *lane = &arena->lanes[lane_for(room, alignment, lifetime_is_long(trace, size))];
  /* Bounds checks must not take one object's end pointer for the start of the next. */
  size_t spare = sizes_are_kept;
  room += spare;
  size_t offset;
  while (UNLIKELY((offset = find_in_view(lane, room, alignment)) == NO_ROOM)) {
    if (arena->backoff) {
      arena->backoff--;
      break;
    }
    if (lane->current && lane->current->slab) lifetime_watch(arena, lane->current);
    arena->error = lane_advance(arena, lane, room, alignment);
    if (!arena->error && grade == GRADE_ISOLATED) arena->error = isolate_current(lane);
    /* With require=trap a refusal fails the call, so each one asks again. */
    if (arena->error) arena->backoff = oscar_options.require == REQUIRE_TRAP ? 1 : BACKOFF;
  }
  *error = arena->error;
  void *object = offset == NO_ROOM ? NULL : place(arena, lane, offset, size, spare, trace);
  unlock(arena_lock(arena));
  return object;
}

/* ---- Freeing ---- */

void arena_mark_dead(struct view *view, size_t page) {
  struct entry entry = view->entries[page];
  if (entry.state == SHADOW_HELD) {
    struct arena *arena = &arenas[view->arena];
    view->held--;
    view->unrevoked = (uint16_t)min_size(view->unrevoked, view->held);
    arena->held--;
    arena->held_bytes -= arena_usable_size(view, entry.size);
  }
  view->entries[page].state = SHADOW_DEAD;
}

void arena_bury(struct view *view, size_t page) {
  struct arena *arena = &arenas[view->arena];
  struct entry entry = view->entries[page];
  size_t pages = entry_pages(entry);
  arena_mark_dead(view, page);
  view->objects--;
  view->waste += (uint16_t)pages;
  RELAXED_STORE(arena->waste, RELAXED_LOAD(arena->waste) + pages);

  struct shared_slab *slab = view->slab;
  if (!slab) return;
  shared_slab_assign(slab, page * PAGE + entry.offset, granules_for(entry.size), false);
  if (UNLIKELY(!slab_is_roomy(slab)) && slab->granules <= slab->reopen_at) {
    list_push(&lane_of(view)->roomy, &slab->roomy);
  }
}

static bool destroy(struct view *view, bool refresh) {
  struct arena *arena = &arenas[view->arena];
  struct lane *lane = lane_of(view);
  struct view *fresh = refresh ? view_refresh(view) : NULL;
  if (!fresh && !view_unmap(view)) return false;
  if (fresh) {
    lane_adopt(lane, arena, fresh, view->slab);
    list_push(&lane->ready, &fresh->ready);
  }
  for (size_t page = 0; view->held; page++) {
    if (view->entries[page].state == SHADOW_HELD) arena_bury(view, page);
  }
  RELAXED_STORE(arena->waste, RELAXED_LOAD(arena->waste) - view->waste);
  lifetime_forget(arena, view);
  list_remove(&view->region.link);
  list_remove(&view->ready);
  list_remove(&view->waiting);
  lane_forget_view(lane, view->slab);
  mark_retire(&view->region);
  return true;
}

bool arena_settle(struct view *view) {
  struct lane *lane = lane_of(view);
  if (view->objects != view->held || view == lane->current) return false;
  if (linger_is_on() && view->slab && view->held > view->unrevoked) return false;
  return destroy(view, view_is_worth_moving(view));
}

void arena_drop_spare_views(struct arena *arena) {
  for (struct lane *lane = arena->lanes; lane < arena->lanes + LANE_COUNT; lane++) {
    LIST_EACH (&lane->ready, struct view, ready, view) {
      if (!view->objects) destroy(view, false);
    }
  }
}

static void hold(struct arena *arena, struct view *view, size_t page) {
  view->entries[page].state = SHADOW_HELD;
  view->held++;
  arena->held++;
  arena->held_bytes += arena_usable_size(view, view->entries[page].size);
}

static void revoke_now(struct arena *arena, struct view *view, size_t page) {
  if (LIKELY(revoke_object(view, page, arena_lock(arena)))) {
    (linger_is_on() ? linger_bury : arena_bury)(view, page);
  } else {
    hold(arena, view, page);
    view->unrevoked++;
    pressure_note_unrevoked(view->entries[page].size);
  }
  /* The view's other objects may have gone in the meantime. */
  if (UNLIKELY(view->objects == view->held)) arena_settle(view);
}

/* Locks the view's arena and returns it, if a live object starts at `address`. The record may be
 * stale if the address is. */
INLINE struct arena *enter_owner(struct view *view, uintptr_t address, size_t *page) {
  struct arena *arena = &arenas[view->arena % ARENA_COUNT];
  lock(arena_lock(arena));
  *page = address / PAGE % CHUNK_PAGES;
  if (LIKELY(region_at(address) == &view->region && view->arena == arena - arenas &&
             !view->pooled && view_has_live(view, address))) {
    return arena;
  }
  unlock(arena_lock(arena));
  return NULL;
}

bool arena_free(struct view *view, uintptr_t address, trace_id trace) {
  size_t page;
  struct arena *arena = enter_owner(view, address, &page);
  if (!arena) return false;
  size_t bytes = arena_usable_size(view, view->entries[page].size);
  view_note(view, page, EVENT_FREED, trace);
  arena->frees++;
  arena->live_bytes -= bytes;
  /* A private page reads as zeros while its guard goes in, so it is revoked before free returns. */
  if (oscar_options.mode == MODE_BATCH && view->slab && view_grade(view) == GRADE_USUAL) {
    hold(arena, view, page);
    batch_add(arena, view, bytes);
  } else if (view->objects == view->held + 1 && view != lane_of(view)->current) {
    /* The last object takes the whole view with it, in the one call. */
    hold(arena, view, page);
    if (!arena_settle(view)) batch_revoke_held(view);
  } else {
    revoke_now(arena, view, page);
  }
  if (linger_is_on()) linger_trim(arena);
  unlock(arena_lock(arena));
  return true;
}

static bool refit(struct shared_slab *slab, size_t offset, size_t old_size, size_t size) {
  size_t first = offset / GRANULE, had = granules_for(old_size), wanted = granules_for(size);
  if (bits_find(slab->taken, first + had, first + wanted, true) < first + wanted) return false;
  shared_slab_assign(slab, offset, had, false);
  shared_slab_assign(slab, offset, wanted, true);
  return true;
}

bool arena_resize(struct view *view, uintptr_t address, size_t size) {
  size_t page;
  struct arena *arena = size <= SHADOW_SIZE_MAX ? enter_owner(view, address, &page) : NULL;
  if (!arena) return false;
  struct entry old = view->entries[page], resized = {SHADOW_LIVE, old.offset, size};
  bool end_is_lost = sizes_are_kept && size && (old.offset + size) % PAGE == 0;
  bool fits = entry_pages(resized) == entry_pages(old) && !end_is_lost &&
              (!view->slab || refit(view->slab, address - view->region.start, old.size, size));
  if (fits) {
    view->entries[page] = resized;
    arena->live_bytes += arena_usable_size(view, size) - arena_usable_size(view, old.size);
  }
  unlock(arena_lock(arena));
  return fits;
}

bool arenas_trim(void) {
  bool any = false;
  for (struct arena *arena = arenas; arena < arenas + ARENA_COUNT; arena++) {
    lock(arena_lock(arena));
    batch_flush(arena);
    arena_drop_spare_views(arena);
    for (struct lane *lane = arena->lanes; lane < arena->lanes + LANE_COUNT; lane++) {
      LIST_EACH (&lane->roomy, struct shared_slab, roomy, slab) any |= shared_slab_trim(slab);
    }
    unlock(arena_lock(arena));
  }
  return shared_slabs_trim() || any;
}

static bool isolate_again(const struct view *view) {
  for (size_t from = 0, to; from < view->pages;
       from = bits_find(view->holes, to, view->pages, false)) {
    to = bits_find(view->holes, from, view->pages, true);
    if (isolation_apply(view_page(view, from), (to - from) * PAGE)) return false;
  }
  return !view->region.tainted || ledger_apply(view->region.start, view->pages * PAGE, 0);
}

void arenas_after_fork(void) {
  for (size_t i = USUAL_ARENAS + BLOCK_ARENAS; isolation_key && i < ARENA_COUNT; i++) {
    LIST_EACH (&arenas[i].views, struct view, region.link, view) {
      if (view->canonical && !isolate_again(view)) os_fatal("can't isolate a fork child's heap", 0);
    }
  }
}

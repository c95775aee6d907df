#include "pool/pool.h"

#include "base/lock.h"
#include "base/os.h"
#include "heap/collector.h"
#include "heap/heap.h"
#include "heap/origin.h"
#include "heap/resident.h"
#include "pool/pieces.h"
#include "pool/views.h"
#include "shadow/revoke.h"
#include "sweep/foreign.h"
#include "threads/self.h"

enum {
  /* A page that has needed this many more views than it has objects holds a hot slot. */
  HOT_VIEWS = 16,
  HOT_LONES_MAX = 1024
};

static size_t lone_count;

static void enter(void) {
  critical_enter();
  lock(LOCK_POOL);
}

static void leave(void) {
  unlock(LOCK_POOL);
  critical_leave();
}

/* ---- The sweep and fork ---- */

static bool scan_used(uintptr_t start, uintptr_t end, void *unused) {
  (void)unused;
  foreign_scan_whole(start, end);
  return true;
}

/* All of it, as the owner may keep pointers in slots that have no shadow. */
static void scan_pools(void) {
  LIST_EACH (&pools, struct pool, link, pool) {
    if (!pool_each_used(pool, scan_used, NULL)) foreign_give_up();
  }
}

static void finish_sweep(bool reuse) {
  LIST_EACH (&pools, struct pool, link, pool) {
    for (size_t i = 0; i < pool_segment_count(pool); i++) {
      if (pool->segments[i]) views_finish_sweep(pool->segments[i], reuse);
    }
  }
}

void pools_each_view(void (*visit)(struct view *, void *), void *argument) {
  LIST_EACH (&pools, struct pool, link, pool) {
    for (size_t i = 0; i < pool_segment_count(pool); i++) {
      const struct segment *segment = pool->segments[i];
      for (size_t k = 0; segment && k < segment->view_count; k++)
        visit(views_at(segment, k), argument);
    }
  }
}

/* ---- Translating ---- */

static uintptr_t canonical_in(const struct region *region, uintptr_t shadow) {
  if (region->kind == REGION_VIEW)
    return ((const struct view *)region)->canonical + shadow - region->start;
  return align_down(((const struct lone *)region)->canonical, PAGE) + shadow - region->start;
}

uintptr_t pool_canonical(uintptr_t shadow) {
  const struct region *region = region_at(shadow);
  struct object object = heap_describe(shadow);
  bool inside = object.state == OBJECT_LIVE && object.pooled && shadow - object.start < object.size;
  return inside && region ? canonical_in(region, shadow) : 0;
}

uintptr_t pool_shadow_of(uintptr_t canonical) {
  enter();
  const struct pool *pool = pool_at(canonical);
  uintptr_t shadow = pool ? pieces_find(pool, canonical, canonical + 1) : 0;
  leave();
  return shadow;
}

/* The object that has this byte of a shadow, by its canonical address. */
static struct object canonical_object(uintptr_t shadow) {
  struct object object = heap_describe(shadow);
  object.start = canonical_in(region_at(shadow), object.start);
  return object;
}

static _Noreturn void refuse_range(uintptr_t start, size_t size, uintptr_t overlapped_shadow) {
  struct object overlapped =
      overlapped_shadow ? canonical_object(overlapped_shadow) : (struct object){0};
  leave();
  report_bad_range(start, size, overlapped);
}

static struct pool *enter_range(uintptr_t start, size_t size) {
  enter();
  struct pool *pool = pool_at(start);
  if (!pool || size > pool->start + pool->bytes - start) refuse_range(start, size, 0);
  return pool;
}

/* ---- Making shadows ---- */

static void destroy_lone(struct lone *lone) {
  list_remove(&lone->region.link);
  lone_count--;
  lone_destroy(lone);
}

static uintptr_t shadow_alone(struct pool *pool, uintptr_t canonical, size_t size) {
  long error;
  struct lone *lone = lone_create(canonical, size, &error);
  pressure_check_views(!lone);
  if (!lone) return 0;
  list_push(&pool->lones, &lone->region.link);
  lone_count++;
  if (pieces_add(pool, canonical, canonical + size, lone_address(lone))) return lone_address(lone);
  destroy_lone(lone);
  return 0;
}

static uintptr_t make_shadow(struct pool *pool, uintptr_t canonical, size_t size) {
  struct segment *segment = segment_need(pool, canonical);
  if (!segment) return 0;
  size_t offset = canonical - segment->start, from = offset / PAGE,
         to = divide_up(offset + size, PAGE);
  if (size > SHADOW_SIZE_MAX || to > segment->page_count)
    return shadow_alone(pool, canonical, size);

  struct pool_page *page = &segment->pages[from];
  struct view *view = views_take(segment, from, to);
  bool hot = page->views_made >= page->piece_count + HOT_VIEWS && lone_count < HOT_LONES_MAX;
  if (!view && !hot && views_add(segment) == 0) {
    page->views_made += page->views_made < UINT16_MAX;
    view = views_take(segment, from, to);
  }
  if (!view) return shadow_alone(pool, canonical, size);
  if (!pieces_add(pool, canonical, canonical + size, view->region.start + offset)) return 0;
  return view_hand_out(view, offset, size);
}

uintptr_t pool_shadow(uintptr_t canonical, size_t size, uintptr_t site) {
  heap_enroll();
  for (bool retried = false;; retried = true) {
    struct pool *pool = enter_range(canonical, size);
    uintptr_t overlapped = pieces_find(pool, canonical, canonical + size);
    if (overlapped || !size) refuse_range(canonical, size, overlapped);
    uintptr_t shadow = make_shadow(pool, canonical, size);
    if (shadow) origin_note(shadow, EVENT_ALLOCATED, history_record(site, FAMILY_MALLOC));
    unlock(LOCK_POOL);
    resident_note_call();
    critical_leave();
    collector_poll();
    if (shadow || retried || !collector_await()) return shadow;
  }
}

/* ---- Revoking ---- */

static void bury(struct view *view, size_t page) {
  struct entry entry = view->entries[page];
  uintptr_t canonical = view->canonical + page * PAGE + entry.offset;
  pieces_remove(pool_at(canonical), canonical, canonical + entry.size);
  views_bury(view, page);
}

static void revoke_lone(const struct pool *pool, struct lone *lone) {
  pieces_remove(pool, lone->canonical, lone->canonical + lone->size);
  destroy_lone(lone);
}

static bool revoke_in_view(struct pool *pool, struct view *view, size_t page) {
  pool->dying++;
  bool revoked = revoke_object(view, page, LOCK_POOL);
  pool->dying--;
  if (!revoked) {
    view->entries[page].state = SHADOW_LIVE;
    return false;
  }
  bury(view, page);
  views_settle(segment_at(pool, view->canonical), view);
  return true;
}

uintptr_t pool_unshadow(uintptr_t shadow, uintptr_t site) {
  heap_enroll();
  enter();
  struct object object = heap_describe(shadow);
  if (object.state != OBJECT_LIVE || !object.pooled || object.start != shadow) {
    leave();
    report_bad_unshadow(shadow, object);
  }
  origin_note(shadow, EVENT_FREED, history_record(site, FAMILY_MALLOC));
  struct region *region = region_at(shadow);
  uintptr_t canonical = canonical_in(region, shadow);
  struct pool *pool = pool_at(canonical);
  if (region->kind == REGION_LONE) {
    revoke_lone(pool, (struct lone *)region);
  } else if (!revoke_in_view(pool, (struct view *)region, (shadow - region->start) / PAGE)) {
    canonical = 0;
  }
  leave();
  return canonical;
}

/* Objects that can't be revoked are live again. */
static bool revoke_marked(struct pool *pool, struct view *view) {
  bool all = revoke_held(view, bury);
  for (size_t page = 0; !all && page < view->pages; page++) {
    if (view->entries[page].state == SHADOW_HELD) view->entries[page].state = SHADOW_LIVE;
  }
  views_settle(segment_at(pool, view->canonical), view);
  return all;
}

static void refuse_if_cut(const struct pool *pool, uintptr_t start, size_t size, uintptr_t byte) {
  uintptr_t shadow = pieces_find(pool, byte, byte + 1);
  if (!shadow) return;
  struct object object = canonical_object(shadow);
  if (object.start < start || object.start + object.size > start + size)
    refuse_range(start, size, shadow);
}

bool pool_unshadow_range(uintptr_t canonical, size_t size, uintptr_t site) {
  if (!size) return true;
  heap_enroll();
  struct pool *pool = enter_range(canonical, size);
  refuse_if_cut(pool, canonical, size, canonical);
  refuse_if_cut(pool, canonical, size, canonical + size - 1);

  struct list touched = {0};
  trace_id trace = history_record(site, FAMILY_MALLOC);
  for (uintptr_t at = canonical, shadow; (shadow = pieces_find(pool, at, canonical + size));) {
    struct region *region = region_at(shadow);
    struct object object = heap_describe(shadow);
    if (object.state != OBJECT_LIVE) { /* another thread is revoking it */
      leave();
      report_bad_unshadow(shadow, object);
    }
    origin_note(object.start, EVENT_FREED, trace);
    at = canonical_in(region, shadow) + object.size;
    if (region->kind == REGION_LONE) {
      revoke_lone(pool, (struct lone *)region);
      continue;
    }
    struct view *view = (struct view *)region;
    view->entries[view_page_at(view, shadow)].state = SHADOW_HELD;
    if (!is_linked(&view->waiting)) list_push(&touched, &view->waiting);
  }
  bool all = true;
  LIST_EACH (&touched, struct view, waiting, view) {
    list_remove(&view->waiting);
    all &= revoke_marked(pool, view);
  }
  leave();
  return all;
}

/* ---- Pools ---- */

uintptr_t pool_map(size_t bytes) {
  static const struct sweep_client client = {scan_pools, finish_sweep};
  heap_start();
  enter();
  collector_attach(&client);
  const struct pool *pool = pool_create(align_up(bytes, PAGE));
  uintptr_t start = pool ? pool->start : 0;
  leave();
  return start;
}

void pool_unmap(uintptr_t start) {
  enter();
  struct pool *pool = pool_at(start);
  if (!pool || pool->start != start || pool->dying) {
    leave();
    report_bad_pool(start);
  }
  LIST_EACH (&pool->lones, struct lone, region.link, lone) destroy_lone(lone);
  for (size_t i = 0; i < pool_segment_count(pool); i++) {
    if (pool->segments[i]) views_destroy_all(pool->segments[i]);
  }
  pieces_remove(pool, start, start + pool->bytes);
  pool_destroy(pool);
  leave();
}

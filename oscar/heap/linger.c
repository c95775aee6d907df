#include "heap/linger.h"

#include <string.h>

#include "base/os.h"
#include "base/queue.h"
#include "heap/large.h"
#include "report/counters.h"
#include "shadow/quota.h"
#include "shadow/revoke.h"
#include "sweep/foreign.h"
#include "sweep/workers.h"

/* A small object also pins a part of its view, with the page table. */
enum { CHARGE_MIN = 256, OPEN_MAX = 16 /* as many as a gather can touch */ };
enum { NAP_NANOSECONDS = 50000 };

static struct line {
  struct queue queue;
  size_t bytes;
} lines[ARENA_COUNT], large_line;
static struct list large_ones;

TALLY_EACH(large_line, STAT_BIT(heap_bytes) | STAT_BIT(quarantine_bytes), large_line.bytes, 1, 0);

/* Each is set under its object's lock, which keeps that object from being let go. */
static _Atomic uintptr_t opened[OPEN_MAX];

static bool is_open(uintptr_t start) {
  for (size_t i = 0; i < OPEN_MAX; i++) {
    if (opened[i] == start) return true;
  }
  return false;
}

static uintptr_t take_oldest(struct line *line) {
  uintptr_t start = queue_oldest(&line->queue);
  if (!start || is_open(start)) return 0;
  queue_pop(&line->queue);
  return start;
}

static bool has_excess(const struct line *line) {
  return line->bytes > oscar_options.hold_bytes;
}

/* ---- In views ---- */

static size_t charge_of(struct entry entry) {
  return max_size(entry.size, CHARGE_MIN);
}

void linger_bury(struct view *view, size_t page) {
  struct line *line = &lines[view->arena];
  struct entry entry = view->entries[page];
  /* A guard has discarded a private page. */
  if (!view->slab || !queue_push(&line->queue, view_page(view, page) + entry.offset)) {
    arena_bury(view, page);
    return;
  }
  line->bytes += charge_of(entry);
  bits_assign(view->lingering, page, page + 1, true);
  arena_mark_dead(view, page);
}

void linger_trim(struct arena *arena) {
  struct line *line = &lines[arena - arenas];
  for (uintptr_t start; has_excess(line) && (start = take_oldest(line));) {
    struct view *view = (struct view *)region_at(start);
    size_t page = view_page_at(view, start);
    line->bytes -= charge_of(view->entries[page]);
    bits_assign(view->lingering, page, page + 1, false);
    arena_bury(view, page);
    arena_settle(view);
  }
}

/* ---- Large objects ---- */

static bool set_access(const struct region *region, int protection) {
  return os_protect(region->start, large_mapped_bytes(region), protection);
}

static void close_large(const struct region *region) {
  if (!set_access(region, PROT_NONE)) os_fatal("can't revoke a freed object again", 0);
}

bool linger_keep_large(struct region *region, size_t bytes) {
  if (bytes > oscar_options.hold_bytes) return false;
  lock(LOCK_LARGE);
  /* Under the lock, so that a thread which faults on it at once finds it here. */
  bool kept = set_access(region, PROT_NONE) && queue_push(&large_line.queue, region->start);
  if (kept) {
    large_line.bytes += bytes;
    list_push(&large_ones, &region->link);
  }
  /* Each takes a mapping, and live objects need those more. */
  for (uintptr_t start;
       (has_excess(&large_line) || quota_is_tight()) && (start = take_oldest(&large_line));) {
    struct region *oldest = region_at(start);
    large_line.bytes -= large_mapped_bytes(oldest);
    list_remove(&oldest->link);
    large_discard(oldest);
  }
  unlock(LOCK_LARGE);
  return kept;
}

/* The program may yet follow their pointers. */
void linger_scan_large(void) {
  LIST_EACH (&large_ones, struct region, link, region) {
    if (!set_access(region, PROT_READ)) foreign_give_up();
    foreign_scan(region->start, region->start + large_mapped_bytes(region));
  }
  if (large_ones.first) workers_run(NULL, 0, 0);
  LIST_EACH (&large_ones, struct region, link, region) close_large(region);
}

/* ---- Opening ---- */

static enum lock lock_of(const struct region *region) {
  if (region->kind != REGION_VIEW) return LOCK_LARGE;
  return arena_lock(&arenas[((const struct view *)region)->arena % ARENA_COUNT]);
}

static const struct view *view_of(const struct region *region, uintptr_t start) {
  const struct view *view = (const struct view *)region;
  return region->kind == REGION_VIEW && view_page_at(view, start) < view->pages ? view : NULL;
}

static bool is_lingering(const struct region *region, uintptr_t start) {
  const struct view *view = view_of(region, start);
  if (view) return bits_test(view->lingering, view_page_at(view, start));
  return region->kind == REGION_LARGE && is_linked(&region->link) &&
         large_describe(region, start).state == OBJECT_FREED;
}

/* Takes the lock of the lingering object at `start`, if there is one, and returns its region. */
static struct region *enter(uintptr_t start) {
  for (struct region *region; (region = region_at(start));) {
    /* The record may be stale until its lock is held. */
    enum lock which = lock_of(region);
    lock(which);
    bool current = region_at(start) == region && lock_of(region) == which;
    if (current && is_lingering(region, start)) return region;
    const struct view *view = current ? view_of(region, start) : NULL;
    bool dying = view && view->entries[view_page_at(view, start)].state == SHADOW_DYING;
    unlock(which);
    if (!dying) break;
    /* Its guard is in, and the thread that frees it has yet to take the lock again. */
    static _Atomic uint32_t never;
    os_wait(&never, 0, NAP_NANOSECONDS);
  }
  return NULL;
}

bool linger_copy(uintptr_t start, size_t offset, void *bytes, size_t count) {
  const struct region *region = enter(start);
  if (!region) return false;
  const struct view *view = view_of(region, start);
  bool shut = !view && !is_open(start), copied = !shut || set_access(region, PROT_READ);
  uintptr_t from = view ? view->canonical + (start - region->start) : start;
  if (copied) memcpy(bytes, (const void *)(from + offset), count);
  if (copied && shut) close_large(region);
  unlock(lock_of(region));
  return copied;
}

bool linger_open(uintptr_t start) {
  size_t index = 0;
  while (index < OPEN_MAX && opened[index] && opened[index] != start) index++;
  struct region *region = index < OPEN_MAX && !opened[index] ? enter(start) : NULL;
  if (!region) return false;
  struct view *view = (struct view *)region;
  bool lifted = region->kind == REGION_LARGE ? set_access(region, PROT_READ | PROT_WRITE)
                                             : revoke_lift(view, view_page_at(view, start));
  if (lifted) opened[index] = start;
  unlock(lock_of(region));
  return lifted;
}

void linger_close(void) {
  for (size_t i = 0; i < OPEN_MAX && opened[i]; i++) {
    struct region *region = region_at(opened[i]);
    enum lock which = lock_of(region);
    lock(which);
    if (region->kind == REGION_LARGE) {
      close_large(region);
    } else {
      revoke_again((struct view *)region, view_page_at((struct view *)region, opened[i]));
    }
    opened[i] = 0;
    unlock(which);
  }
}

#include "heap/linger.h"

#include "base/os.h"
#include "base/queue.h"
#include "heap/large.h"
#include "shadow/revoke.h"
#include "sweep/foreign.h"

/* A small object also pins a part of its view, with the page table. */
enum { CHARGE_MIN = 256, OPEN_MAX = 16 /* as many as a gather can touch */ };

static struct line {
  struct queue queue;
  size_t bytes;
} lines[ARENA_COUNT], large_line;
static struct list large_ones;

/* Each is set under its object's lock, which keeps that object from being let go. */
static _Atomic uintptr_t opened[OPEN_MAX];

static uintptr_t take_excess(struct line *line) {
  uintptr_t start = line->bytes > oscar_options.hold_bytes ? queue_oldest(&line->queue) : 0;
  for (size_t i = 0; start && i < OPEN_MAX; i++) {
    if (opened[i] == start) return 0;
  }
  if (start) queue_pop(&line->queue);
  return start;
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
  for (uintptr_t start; (start = take_excess(line));) {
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
  if (bytes > oscar_options.hold_bytes || !set_access(region, PROT_NONE)) return false;
  lock(LOCK_LARGE);
  bool kept = queue_push(&large_line.queue, region->start);
  if (kept) {
    large_line.bytes += bytes;
    list_push(&large_ones, &region->link);
  }
  for (uintptr_t start; (start = take_excess(&large_line));) {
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
    close_large(region);
  }
}

/* ---- Opening ---- */

static enum lock lock_of(const struct region *region) {
  if (region->kind != REGION_VIEW) return LOCK_LARGE;
  return arena_lock(&arenas[((const struct view *)region)->arena % ARENA_COUNT]);
}

static bool lift(struct region *region, uintptr_t start) {
  if (region->kind == REGION_LARGE) {
    return is_linked(&region->link) && large_describe(region, start).state == OBJECT_FREED &&
           set_access(region, PROT_READ | PROT_WRITE);
  }
  struct view *view = (struct view *)region;
  size_t page = view_page_at(view, start);
  return region->kind == REGION_VIEW && page < view->pages && bits_test(view->lingering, page) &&
         revoke_lift(view, page);
}

bool linger_open(uintptr_t start) {
  struct region *region = region_at(start);
  size_t index = 0;
  while (index < OPEN_MAX && opened[index] && opened[index] != start) index++;
  if (!region || index == OPEN_MAX || opened[index]) return false;
  /* The record may be stale until its lock is held. */
  enum lock which = lock_of(region);
  lock(which);
  bool lifted = region_at(start) == region && lock_of(region) == which && lift(region, start);
  if (lifted) opened[index] = start;
  unlock(which);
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

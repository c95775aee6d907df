#include "heap/large.h"

#include <string.h>

#include "base/lock.h"
#include "base/meta.h"
#include "base/os.h"
#include "heap/isolation.h"
#include "heap/linger.h"
#include "heap/pressure.h"
#include "map/ledger.h"
#include "report/counters.h"
#include "shadow/mark.h"
#include "shadow/quota.h"
#include "sweep/foreign.h"

enum { SPARES_MAX = 16 };
#define SPARE_BYTES_MAX (64 * MIB)
#define SPARE_SIZE_MAX (32 * MIB)
#define GIVE_WAY_MIN (128 * KIB)
#define CLEAR_MAX MIB /* a bigger calloc takes new pages, as most of them may never be touched */

enum large_state { LARGE_SPARE, LARGE_LIVE, LARGE_FREED };

struct large {
  struct region region;
  size_t size;
  size_t
      mapped; /* less than its chunks, so that an end pointer is inside and mappings never merge */
  enum large_state state;
  enum grade grade;
};

static struct list live;
static struct list vacated[32]; /* plain blocks with no mapping, by the logarithm of their chunks */
static size_t less_plain;       /* minus the number of plain objects made */
static size_t allocations, live_bytes, mapped_bytes;
static struct large *spares[SPARES_MAX]; /* oldest first */
static _Atomic size_t spare_count;
static size_t spare_bytes, growth;

TALLY(allocations, STAT_BIT(allocations) | STAT_BIT(shadowed));
/* They have no shadow, and the sum then takes each for freed. */
TALLY(less_plain, STAT_BIT(shadowed) | STAT_BIT(frees));
TALLY(live_bytes, STAT_BIT(live_bytes));
TALLY(mapped_bytes, STAT_BIT(heap_bytes));
TALLY(spare_bytes, STAT_BIT(heap_bytes));

/* ---- Blocks ---- */

static void vacate(struct large *block) {
  struct region *region = &block->region;
  if (region->tainted) ledger_remove(region->start, region->start + region->chunks * CHUNK);
  region->tainted = false;
  lock(LOCK_LARGE);
  list_push(&vacated[floor_log2(region->chunks)], &region->link);
  unlock(LOCK_LARGE);
}

/* For a block that is no longer mapped. Dead addresses would in time call for a sweep. */
static void retire(struct large *block) {
  if (block->grade == GRADE_PLAIN) {
    vacate(block);
  } else {
    mark_retire(&block->region);
  }
}

static struct large *reoccupy(struct source source, unsigned order, size_t alignment) {
  struct large *found = NULL;
  lock(LOCK_LARGE);
  LIST_EACH (&vacated[order], struct large, region.link, block) {
    if (block->region.start % alignment) continue;
    list_remove(&block->region.link);
    found = block;
    break;
  }
  unlock(LOCK_LARGE);
  if (!found) return NULL;
  uintptr_t start = found->region.start;
  long error = (source.from ? os_reserve : os_map_private)(start, source.bytes);
  if (!error && source.from) {
    error = os_move(source.from, source.moved_bytes, start, source.bytes);
    if (error) os_unmap(start, source.bytes);
  }
  if (error && error != -EEXIST) vacate(found);
  if (error) return NULL;
  found->mapped = source.bytes;
  return found;
}

static struct large *new_block(struct source source, size_t room, size_t alignment,
                               enum grade grade, long *error) {
  room = max_size(room, source.bytes) + 1;
  if (grade == GRADE_PLAIN) {
    unsigned order = floor_log2(2 * divide_up(room, CHUNK) - 1);
    struct large *block = reoccupy(source, order, alignment);
    if (block) return block;
    room = CHUNK << order;
  }
  struct large *block = meta_alloc(sizeof *block);
  *error = -ENOMEM;
  if (!block) return NULL;
  block->region.kind = REGION_LARGE;
  block->mapped = source.bytes;
  block->grade = grade;
  *error = mark_claim(&block->region, room, alignment, source);
  pressure_check_addresses();
  if (!*error) return block;
  meta_free(block);
  return NULL;
}

/* At the mapping limit, a block that the program's own mappings have merged with can't be unmapped.
 * It then gives up its pages and keeps its addresses for good. */
static void abandon_block(const struct large *block) {
  if (os_advise(block->region.start, block->mapped, ADVICE_GUARD)) return;
  os_advise(block->region.start, block->mapped, MADV_DONTNEED);
  pressure_note_unrevoked(0);
}

static void unmap_block(struct large *block) {
  if (!os_try_unmap(block->region.start, block->mapped)) {
    abandon_block(block);
    return;
  }
  quota_count(-1, 0);
  retire(block);
}

static bool fit_in_place(struct large *block, size_t bytes) {
  uintptr_t start = block->region.start;
  if (bytes >= block->region.chunks * CHUNK) return false;
  if (bytes > block->mapped && !os_extend(start + block->mapped, bytes - block->mapped))
    return false;
  if (bytes < block->mapped && !os_try_unmap(start + bytes, block->mapped - bytes)) return false;
  block->mapped = bytes;
  return true;
}

/* ---- Spare blocks ---- */

static struct large *remove_spare(size_t index) {
  struct large *block = spares[index];
  spare_bytes -= block->mapped;
  spare_count--;
  for (size_t i = index; i < spare_count; i++) spares[i] = spares[i + 1];
  return block;
}

static size_t distance(size_t a, size_t b) {
  return a > b ? a - b : b - a;
}

static struct large *take_spare(size_t bytes, enum grade grade) {
  size_t best = SPARES_MAX;
  lock(LOCK_LARGE);
  for (size_t i = 0; i < spare_count; i++) {
    const struct large *block = spares[i];
    if (block->grade != grade || block->mapped > 2 * bytes || bytes >= block->region.chunks * CHUNK)
      continue;
    if (best == SPARES_MAX ||
        distance(block->mapped, bytes) <= distance(spares[best]->mapped, bytes)) {
      best = i;
    }
  }
  struct large *block = best == SPARES_MAX ? NULL : remove_spare(best);

  unlock(LOCK_LARGE);
  return block;
}

static void keep_spare(struct large *block) {
  for (;;) {
    lock(LOCK_LARGE);
    bool full = spare_count == SPARES_MAX || spare_bytes + block->mapped > SPARE_BYTES_MAX;
    struct large *oldest = full ? remove_spare(0) : NULL;
    if (!full) {
      spares[spare_count++] = block;
      spare_bytes += block->mapped;
    }
    unlock(LOCK_LARGE);
    if (!oldest) return;
    unmap_block(oldest);
  }
}

bool large_make_way(size_t bytes) {
  bool any = RELAXED_LOAD(spare_count);
  while (RELAXED_LOAD(spare_count)) {
    lock(LOCK_LARGE);
    growth += min_size(bytes, 2 * SPARE_BYTES_MAX);
    bytes = 0;
    struct large *oldest = spare_count && growth >= GIVE_WAY_MIN ? remove_spare(0) : NULL;
    size_t due = oldest ? min_size(align_down(growth, PAGE), oldest->mapped) : 0;
    growth = spare_count ? growth - due : 0;
    unlock(LOCK_LARGE);
    if (!oldest) break;
    if (due < oldest->mapped && fit_in_place(oldest, oldest->mapped - due)) {
      keep_spare(oldest);
      break;
    }
    unmap_block(oldest);
  }
  return any;
}

/* ---- Objects ---- */

static void *enlist(struct large *block, size_t size, bool is_new) {
  lock(LOCK_LARGE);
  block->size = size;
  block->state = LARGE_LIVE;
  list_push(&live, &block->region.link);
  allocations += is_new;
  if (block->grade == GRADE_PLAIN) less_plain -= is_new;
  live_bytes += large_usable_size(size);
  mapped_bytes += block->mapped;
  unlock(LOCK_LARGE);
  return (void *)block->region.start;
}

/* Makes the object the caller's alone. The record may be stale if the address is. */
static struct large *delist(struct region *region, uintptr_t address, enum large_state state) {
  struct large *block = (struct large *)region;
  lock(LOCK_LARGE);
  bool valid = region->start == address && region_at(address) == region &&
               is_linked(&region->link) && block->state == LARGE_LIVE;
  if (valid) {
    block->state = state;
    list_remove(&region->link);
    live_bytes -= large_usable_size(block->size);
    mapped_bytes -= block->mapped;
  }
  unlock(LOCK_LARGE);
  return valid ? block : NULL;
}

void *large_alloc(size_t size, size_t room, size_t alignment, bool zeroed, enum grade grade,
                  long *error) {
  size_t bytes = large_usable_size(size);
  bool reusable = alignment <= CHUNK && !(zeroed && bytes > CLEAR_MAX);
  struct large *block = reusable ? take_spare(bytes, grade) : NULL;
  if (block) {
    size_t dirty = min_size(block->mapped, bytes);
    bool close_enough = block->mapped >= bytes && block->mapped - bytes <= bytes / 4;
    if (close_enough || fit_in_place(block, bytes)) {
      if (zeroed) memset((void *)block->region.start, 0, dirty);
      return enlist(block, size, true);
    }
    unmap_block(block);
  }
  large_make_way(bytes);
  pressure_check_quarantine(false);
  *error = quota_check(0);
  block = *error ? NULL : new_block((struct source){0, 0, bytes}, room, alignment, grade, error);
  if (!block) return NULL;
  quota_count(1, 0);
  /* The key stays with the pages when they move or grow. */
  if (grade == GRADE_ISOLATED && (*error = isolation_apply(block->region.start, bytes))) {
    unmap_block(block);
    return NULL;
  }
  return enlist(block, size, true);
}

size_t large_mapped_bytes(const struct region *region) {
  return ((const struct large *)region)->mapped;
}

void large_discard(struct region *region) {
  unmap_block((struct large *)region);
}

bool large_free(struct region *region, uintptr_t address, trace_id trace) {
  struct large *block = delist(region, address, LARGE_FREED);
  if (!block) return false;
  counters.frees++;
  region->traces[EVENT_FREED] = trace;
  bool reusable = block->mapped <= SPARE_SIZE_MAX && !region->tainted;
  if (block->grade == GRADE_PLAIN) {
    (reusable ? keep_spare : unmap_block)(block);
    return true;
  }
  if (linger_is_on() && linger_keep_large(region, block->mapped)) return true;
  long error;
  struct large *spare = NULL;
  if (reusable && !linger_is_on()) {
    spare = new_block((struct source){address, block->mapped, block->mapped}, 0, CHUNK,
                      block->grade, &error);
  }
  if (spare) {
    mark_retire(region);
    keep_spare(spare);
  } else {
    unmap_block(block);
  }
  return true;
}

void *large_resize(struct region *region, size_t size, bool may_move, trace_id trace) {
  /* The program may have split the mapping, and the ledger would not follow a move. */
  struct large *block = region->tainted ? NULL : delist(region, region->start, LARGE_LIVE);
  if (!block) return NULL;
  size_t bytes = large_usable_size(size);
  /* Untouched pages cost nothing, and spare a growing object a system call for each step. */
  size_t roomy =
      bytes > block->mapped ? max_size(bytes, align_up(block->mapped / 8 * 9, PAGE)) : bytes;
  bool close_enough = bytes <= block->mapped && block->mapped - bytes <= bytes / 4;
  if (bytes > block->mapped) large_make_way(bytes - block->mapped);
  if (close_enough || fit_in_place(block, roomy) || fit_in_place(block, bytes)) {
    return enlist(block, size, false);
  }
  long error;
  struct large *moved = NULL;
  if (may_move)
    moved = new_block((struct source){region->start, block->mapped, bytes}, 2 * bytes, CHUNK,
                      block->grade, &error);
  if (!moved) {
    enlist(block, block->size, false);
    return NULL;
  }
  block->state = LARGE_FREED;
  region->traces[EVENT_FREED] = moved->region.traces[EVENT_ALLOCATED] = trace;
  counters.frees++;
  retire(block);
  return enlist(moved, size, true);
}

enum grade large_grade(const struct region *region) {
  return ((const struct large *)region)->grade;
}

struct object large_describe(const struct region *region, uintptr_t address) {
  const struct large *block = (const struct large *)region;
  if (block->state == LARGE_SPARE || address - region->start >= block->mapped) {
    return (struct object){0};
  }
  return (struct object){block->state == LARGE_LIVE ? OBJECT_LIVE : OBJECT_FREED,
                         block->grade != GRADE_PLAIN, region->start, block->size, false};
}

void large_scan(void) {
  linger_scan_large();
  LIST_EACH (&live, struct large, region.link, block) {
    (block->region.tainted ? foreign_scan : foreign_scan_open)(
        block->region.start, block->region.start + large_usable_size(block->size));
  }
}

#include "shadow/mark.h"

#include "base/lock.h"
#include "base/meta.h"
#include "base/options.h"
#include "base/os.h"
#include "map/ledger.h"
#include "report/counters.h"
#include "shadow/module.h"

enum {
  REMEMBERED = 128, /* dead regions */
  REMEMBERED_FOR_DEBUG = 4096,
  FIRST_CHUNK = 1,     /* `areas` would look like a pointer to chunk 0 */
  FIRST_LAP = 1 << 20, /* chunks: 2 TiB of addresses, and 4 MiB of table */
  CLASHES_MAX = 32
};

static size_t mark = FIRST_CHUNK, lap_end = FIRST_LAP;
static size_t deaths; /* of chunks, since the last recycling */
static _Atomic bool pressure;
static struct region *dead[REMEMBERED_FOR_DEBUG];
static size_t dead_next;

static size_t range_chunks(void) {
  return oscar_options.shadow_range / CHUNK;
}

static size_t remembered(void) {
  return oscar_options.debug ? REMEMBERED_FOR_DEBUG : REMEMBERED;
}

static size_t index_of(const struct region *region) {
  return (region->start - areas[AREA_SHADOWS].start) / CHUNK;
}

static void fill(size_t first, size_t count, uint32_t word) {
  for (size_t i = 0; i < count; i++) {
    atomic_store_explicit(&chunk_words()[first + i], word, memory_order_release);
  }
}

/* The first fit at or above `from`; the chunks past the table are all vacant. */
static size_t find_vacant(size_t from, size_t count, size_t alignment) {
  uintptr_t base = areas[AREA_SHADOWS].start;
  for (;;) {
    from = (align_up(base + from * CHUNK, alignment) - base) / CHUNK;
    size_t end = min_size(from + count, chunk_count), at = from;
    while (at < end && RELAXED_LOAD(chunk_words()[at]) == CHUNK_VACANT) at++;
    if (at >= end) return from;
    from = at + 1;
  }
}

static void update_pressure(bool used_up) {
  bool near_end = used_up || mark > min_size(lap_end, range_chunks() - range_chunks() / 8);
  if (near_end && deaths && oscar_options.recycle) pressure = true;
}

static long take_chunks(struct region *region, size_t alignment, size_t skip) {
  long error = 0;
  lock(LOCK_MARK);
  mark += skip;
  size_t first = find_vacant(mark, region->chunks, alignment), end = first + region->chunks;
  if (end > range_chunks()) {
    error = -ENOSPC;
  } else if (!area_grow(AREA_CHUNKS, end * sizeof(uint32_t))) {
    error = -ENOMEM;
  } else {
    region->start = areas[AREA_SHADOWS].start + first * CHUNK;
    fill(first, region->chunks, chunk_word_of(region));
    chunk_count = max_size(chunk_count, end);
    mark = end;
  }
  update_pressure(error == -ENOSPC);
  unlock(LOCK_MARK);
  return error;
}

/* Nobody has seen these addresses, so they are as good as new. */
static void return_chunks(const struct region *region, bool usable) {
  lock(LOCK_MARK);
  fill(index_of(region), region->chunks, CHUNK_VACANT);
  if (usable && mark == index_of(region) + region->chunks) mark = index_of(region);
  unlock(LOCK_MARK);
}

/* MREMAP_FIXED would replace someone else's mapping, so take the range first. */
static long map(uintptr_t start, struct source source) {
  if (!source.from) return os_map_private(start, source.bytes);
  long refused = os_reserve(start, source.bytes);
  /* A move needs no more address space than it adds. The kernel looks for a clash first. */
  if (refused && !(refused == -ENOMEM && source.moved_bytes)) return refused;
  long error = os_move(source.from, source.moved_bytes, start, source.bytes);
  /* An alias takes the protection of its first page, which a pool's owner may have changed. */
  if (!error && area_contains(AREA_POOLS, source.from) && ledger_covers(source.from) &&
      !os_protect(start, source.bytes, PROT_READ | PROT_WRITE)) {
    error = -EPERM;
  }
  if (error && !refused) os_unmap(start, source.bytes);
  return error;
}

static long map_by_module(uintptr_t start, struct source source) {
  return module_map(source.from, source.bytes, start);
}

static long claim(struct region *region, size_t room, size_t alignment, struct source source,
                  long (*place)(uintptr_t, struct source)) {
  if (room > oscar_options.shadow_range || alignment > oscar_options.shadow_range) return -ENOSPC;
  region->chunks = (uint32_t)divide_up(room, CHUNK);
  long error = -EEXIST;
  for (unsigned clashes = 0; error == -EEXIST && clashes < CLASHES_MAX; clashes++) {
    error = take_chunks(region, max_size(alignment, CHUNK), ((size_t)1 << clashes) / 2);
    if (error) return error;
    error = place(region->start, source);
    if (error) return_chunks(region, error != -EEXIST);
  }
  return error;
}

long mark_claim(struct region *region, size_t room, size_t alignment, struct source source) {
  return claim(region, room, alignment, source, map);
}

long mark_claim_by_module(struct region *region, struct source source) {
  return claim(region, source.bytes, CHUNK, source, map_by_module);
}

static void forget(struct region **slot) {
  if (!*slot) return;
  fill(index_of(*slot), (*slot)->chunks, CHUNK_DEAD | CHUNK_TAIL);
  fill(index_of(*slot), 1, CHUNK_DEAD);
  (*slot)->kind = 0;
  meta_free(*slot);
  *slot = NULL;
}

void mark_retire(struct region *region) {
  if (region->tainted) ledger_remove(region->start, region->start + region->chunks * CHUNK);
  lock(LOCK_MARK);
  region->retired = true;
  deaths += region->chunks;
  forget(&dead[dead_next]);
  dead[dead_next] = region;
  dead_next = (dead_next + 1) % remembered();
  unlock(LOCK_MARK);
}

bool mark_under_pressure(void) {
  return RELAXED_LOAD(pressure);
}

void mark_drop_history(void) {
  for (size_t i = 0; i < remembered(); i++) forget(&dead[i]);
}

static bool has_flag(size_t index, uint32_t flag) {
  uint32_t word = RELAXED_LOAD(chunk_words()[index]);
  return word <= CHUNK_FLAGS && word & flag;
}

/* A pointer to any part of a dead region reaches all of it, so it is recycled whole or not at all.
 */
void mark_recycle(void) {
  size_t vacant = 0, recycled = 0;
  for (size_t first = 0, end; first < chunk_count; first = end) {
    bool seen = has_flag(first, CHUNK_SEEN);
    for (end = first + 1; end < chunk_count && has_flag(end, CHUNK_TAIL); end++) {
      seen |= has_flag(end, CHUNK_SEEN);
    }
    if (has_flag(first, CHUNK_DEAD) && !seen) {
      fill(first, end - first, CHUNK_VACANT);
      recycled += end - first;
    }
    if (RELAXED_LOAD(chunk_words()[first]) == CHUNK_VACANT) vacant += end - first;
  }
  mark_forget_seen();
  counters.recycled += recycled * CHUNK_PAGES;
  /* A mark that ran past its lap found nothing big enough in it. */
  if (vacant < chunk_count / 2 || mark > lap_end + lap_end / 8) lap_end *= 2;
  mark = FIRST_CHUNK;
  deaths = 0;
  pressure = false;
}

void mark_forget_seen(void) {
  for (size_t i = 0; i < chunk_count; i++) {
    if (has_flag(i, CHUNK_SEEN)) chunk_words()[i] &= ~(uint32_t)CHUNK_SEEN;
  }
}

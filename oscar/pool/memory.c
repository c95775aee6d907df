#include "pool/memory.h"

#include "base/bits.h"
#include "base/layout.h"
#include "base/meta.h"
#include "base/os.h"
#include "map/ledger.h"
#include "shadow/quota.h"
#include "sweep/pagemap.h"

_Static_assert(sizeof(struct segment) + SEGMENT_PAGES * sizeof(struct pool_page) <= META_MAX,
               "a segment is one record");

struct list pools;

/* Addresses are used in turn, so that a stale canonical pointer faults for as long as possible. */
static size_t next_chunk;

static struct pool **table(void) {
  return (struct pool **)areas[AREA_POOL_TABLE].start;
}

static size_t table_size(void) {
  return areas[AREA_POOL_TABLE].mapped / sizeof(void *);
}

/* With room to spare, so that pools never merge into one mapping. */
static size_t chunks_for(size_t bytes) {
  return bytes / CHUNK + 1;
}

static bool find_chunks(size_t from, size_t count, size_t *first) {
  *first = from;
  for (size_t at = from; at < min_size(*first + count, table_size()); at++) {
    if (table()[at]) *first = at + 1;
  }
  return (*first + count) * CHUNK <= areas[AREA_POOLS].capacity;
}

static void enter(const struct pool *pool, struct pool *value) {
  size_t first = (pool->start - areas[AREA_POOLS].start) / CHUNK;
  for (size_t i = 0; i < chunks_for(pool->bytes); i++) table()[first + i] = value;
}

struct pool *pool_create(size_t bytes) {
  size_t first, count = chunks_for(bytes);
  if (!find_chunks(next_chunk, count, &first) && !find_chunks(0, count, &first)) return NULL;
  if (!area_grow(AREA_POOL_TABLE, (first + count) * sizeof(void *))) return NULL;
  struct pool *pool = meta_alloc(sizeof *pool + divide_up(bytes, SEGMENT) * sizeof(void *));
  if (!pool) return NULL;
  pool->start = areas[AREA_POOLS].start + first * CHUNK;
  pool->bytes = bytes;
  next_chunk = first + count;
  if (os_map_shared(pool->start, bytes)) {
    meta_free(pool);
    return NULL;
  }
  quota_count(1, 0);
  enter(pool, pool);
  list_push(&pools, &pool->link);
  return pool;
}

void pool_destroy(struct pool *pool) {
  /* In a fork child the pages belong to a file that the rest of the heap keeps open. */
  os_advise(pool->start, pool->bytes, MADV_REMOVE);
  os_unmap(pool->start, pool->bytes);
  quota_count(-1, 0);
  ledger_remove(pool->start, pool->start + pool->bytes);
  enter(pool, NULL);
  list_remove(&pool->link);
  for (size_t i = 0; i < pool_segment_count(pool); i++) {
    if (pool->segments[i]) meta_free(pool->segments[i]);
  }
  meta_free(pool);
}

struct pool *pool_at(uintptr_t address) {
  size_t chunk = (address - areas[AREA_POOLS].start) / CHUNK;
  struct pool *pool = chunk < table_size() ? table()[chunk] : NULL;
  return pool && address - pool->start < pool->bytes ? pool : NULL;
}

struct segment *segment_need(struct pool *pool, uintptr_t address) {
  size_t index = (address - pool->start) / SEGMENT;
  if (pool->segments[index]) return pool->segments[index];
  size_t pages = min_size(SEGMENT, pool->bytes - index * SEGMENT) / PAGE;
  struct segment *segment = meta_alloc(sizeof *segment + pages * sizeof *segment->pages);
  if (!segment) return NULL;
  segment->start = pool->start + index * SEGMENT;
  segment->page_count = pages;
  return pool->segments[index] = segment;
}

/* The state of a walk, as page-map visitors take no argument. */
static bool (*walk_visit)(uintptr_t, uintptr_t, void *);
static void *walk_argument;
static bool walk_failed;

static void note_used(uintptr_t start, uintptr_t end, bool in_memory) {
  (void)in_memory;
  while (start < end) {
    struct segment *segment = segment_need(pool_at(start), start);
    walk_failed |= !segment;
    if (!segment) return;
    size_t last = min_size(segment_page_at(segment, end), segment->page_count);
    bits_assign(segment->used, segment_page_at(segment, start), last, true);
    start = segment->start + last * PAGE;
  }
}

static void note_and_visit(uintptr_t start, uintptr_t end, bool in_memory) {
  note_used(start, end, in_memory);
  walk_failed = walk_failed || !walk_visit(start, end, walk_argument);
}

bool pool_each_used(struct pool *pool, bool (*visit)(uintptr_t, uintptr_t, void *),
                    void *argument) {
  uintptr_t end = pool->start + pool->bytes;
  walk_visit = visit;
  walk_argument = argument;
  walk_failed = false;
  if (pagemap_knows_residence()) {
    pagemap_each_resident(pool->start, end, note_and_visit);
    return !walk_failed;
  }
  /* Pages with shadows are on record. The owner may also have written through canonical addresses,
   * and swapping such a page out leaves no trace in the page table. */
  if (os_swap_in_use() || !pagemap_each(pool->start, end, PAGES_TOUCHED, note_used))
    note_used(pool->start, end, false);
  for (size_t i = 0; i < pool_segment_count(pool); i++) {
    const struct segment *segment = pool->segments[i];
    for (size_t from, to = 0;
         segment && bits_next_run(segment->used, segment->page_count, &from, &to);) {
      if (!visit(segment->start + from * PAGE, segment->start + to * PAGE, argument)) return false;
    }
  }
  return !walk_failed;
}

#include "heap/shared_slab.h"

#include "base/layout.h"
#include "base/lock.h"
#include "base/meta.h"
#include "base/os.h"
#include "report/counters.h"
#include "shadow/quota.h"

enum {
  KEPT_MAX = 2,
  PAGE_WORDS = PAGE_GRANULES / 64,
  WITHIN_PAGE_MAX = 1024, /* bigger objects waste too much unless they may cross pages */
  CACHE_SETS = PAGE / CACHE_LINE
};

/* A released slab stays mapped, so that the area has no holes for a fork child to copy. */
struct place {
  struct shared_slab *slab;
  uint32_t next_released; /* an index plus one */
};

static size_t count;
static uint32_t released, kept[KEPT_MAX];
static size_t kept_count;
static _Atomic size_t bytes_in_use;
TALLY(bytes_in_use, STAT_BIT(heap_bytes) | STAT_BIT(shared_bytes));

static struct place *places(void) {
  return (struct place *)areas[AREA_SLAB_PLACES].start;
}

static uintptr_t start_of(size_t index) {
  return areas[AREA_CANONICAL].start + index * CHUNK;
}

static long take_place(void) {
  if (kept_count) return kept[--kept_count];
  if (released) {
    long index = released - 1;
    released = places()[index].next_released;
    os_advise(start_of((size_t)index), CHUNK, MADV_DODUMP);
    return index;
  }
  if (!area_contains(AREA_CANONICAL, start_of(count))) return -ENOSPC;
  if (!area_grow(AREA_SLAB_PLACES, (count + 1) * sizeof(struct place))) return -ENOMEM;
  long error = quota_check(CHUNK);
  if (!error) error = os_map_shared(start_of(count), CHUNK);
  if (error) return error;
  quota_count(1, CHUNK);
  return (long)count++;
}

struct shared_slab *shared_slab_create(size_t pages, long *error) {
  struct shared_slab *slab = meta_alloc(sizeof *slab);
  *error = -ENOMEM;
  if (!slab) return NULL;
  lock(LOCK_SHARED_SLABS);
  long index = take_place();
  if (index >= 0) places()[index].slab = slab;
  unlock(LOCK_SHARED_SLABS);
  if (index < 0) {
    *error = index;
    meta_free(slab);
    return NULL;
  }
  slab->start = start_of((size_t)index);
  shared_slab_widen(slab, pages);
  return slab;
}

void shared_slab_widen(struct shared_slab *slab, size_t pages) {
  bytes_in_use += (pages - slab->pages) * PAGE;
  slab->pages = (uint32_t)pages;
}

void shared_slabs_keep_out_of_cores(void) {
  for (uint32_t next = released; next; next = places()[next - 1].next_released) {
    os_advise(start_of(next - 1), CHUNK, MADV_DONTDUMP);
  }
}

static void give_back(uint32_t index) {
  os_advise(start_of(index), CHUNK, MADV_REMOVE);
  os_advise(start_of(index), CHUNK, MADV_DONTDUMP);
  places()[index].next_released = released;
  released = index + 1;
}

void shared_slab_release(struct shared_slab *slab) {
  uint32_t index = (uint32_t)((slab->start - start_of(0)) / CHUNK);
  bytes_in_use -= slab->pages * PAGE;
  lock(LOCK_SHARED_SLABS);
  places()[index].slab = NULL;
  if (kept_count < KEPT_MAX) {
    kept[kept_count++] = index;
  } else {
    give_back(index);
  }
  unlock(LOCK_SHARED_SLABS);
  meta_free(slab);
}

bool shared_slabs_trim(void) {
  lock(LOCK_SHARED_SLABS);
  bool any = kept_count;
  while (kept_count) give_back(kept[--kept_count]);
  unlock(LOCK_SHARED_SLABS);
  return any;
}

static bool page_is_used(const struct shared_slab *slab, size_t page) {
  const uint64_t *words = &slab->taken[page * PAGE_WORDS];
  return words[0] | words[1] | words[2] | words[3];
}

bool shared_slab_next_used(const struct shared_slab *slab, size_t *from, size_t *to) {
  for (*from = *to; *from < slab->pages && !page_is_used(slab, *from);) ++*from;
  for (*to = *from; *to < slab->pages && page_is_used(slab, *to);) ++*to;
  return *from < slab->pages;
}

bool shared_slab_trim(struct shared_slab *slab) {
  slab->existing = slab->mapped_pages = 0;
  bool any = false;
  for (size_t from, to = 0, unused = 0; unused < slab->pages; unused = to) {
    shared_slab_next_used(slab, &from, &to);
    if (unused < from) {
      any |= os_advise(slab->start + unused * PAGE, (from - unused) * PAGE, MADV_REMOVE);
    }
  }
  return any;
}

/* A bit for each granule of word `index` of a page at which `granules` free ones start. */
INLINE uint64_t gap_starts(const uint64_t *taken, size_t index, size_t granules) {
  uint64_t low = ~taken[index], high = index + 1 < PAGE_WORDS ? ~taken[index + 1] : 0;
  for (size_t length = 1, step; length < granules && low; length += step) {
    step = min_size(length, granules - length);
    low &= low >> step | high << (64 - step);
    high &= high >> step;
  }
  return low;
}

/* Consecutive objects lie on consecutive pages, and at one offset they would all want one cache
 * set. So each page is filled from its own starting point, a whole number of objects into it. */
static size_t find_within_page(const struct shared_slab *slab, size_t from, size_t to,
                               size_t granules) {
  for (size_t page = from; page < to; page++) {
    const uint64_t *taken = &slab->taken[page * PAGE_WORDS];
    uint32_t turn = (uint32_t)(page % CACHE_SETS * (CACHE_LINE / GRANULE));
    turn -= turn % (uint32_t)granules;
    uint64_t wanted = ~0UL << turn % 64;
    for (size_t i = 0; i <= PAGE_WORDS; i++, wanted = ~0UL) {
      size_t index = (turn / 64 + i) % PAGE_WORDS;
      uint64_t starts = gap_starts(taken, index, granules) & wanted;
      if (starts) return page * PAGE + (index * 64 + (size_t)__builtin_ctzl(starts)) * GRANULE;
    }
  }
  return NO_ROOM;
}

/* How many free granules come just before `granule`, up to a page of them. */
static size_t gap_before(const struct shared_slab *slab, size_t granule) {
  size_t gap = 0;
  for (size_t word = granule / 64; word && gap < PAGE_GRANULES; gap += 64) {
    uint64_t taken = slab->taken[--word];
    if (taken) return gap + (size_t)__builtin_clzl(taken);
  }
  return 0;
}

/* The page where the last object ended is spent for this view. Starting right on the next one would
 * leave a gap that nothing of this size fits, so leave room for whole objects, for another view. */
static size_t find_across_pages(const struct shared_slab *slab, size_t from, size_t to,
                                size_t granules, size_t alignment) {
  size_t first = from * PAGE_GRANULES, end = to * PAGE_GRANULES;
  size_t at = bits_find_gap(slab->taken, first, end, granules, alignment);
  size_t gap = at == first && at < end ? gap_before(slab, first) % granules : 0;
  if (gap > granules / 8) {
    at =
        bits_find_gap(slab->taken, min_size(first - gap + granules, end), end, granules, alignment);
    if (at == end) at = first;
  }
  return at < end ? at * GRANULE : NO_ROOM;
}

size_t shared_slab_find(const struct shared_slab *slab, size_t from, size_t to, size_t size,
                        size_t alignment) {
  size_t granules = granules_for(size), end = to * PAGE_GRANULES;
  if (size > WITHIN_PAGE_MAX)
    return find_across_pages(slab, from, to, granules, alignment / GRANULE);
  if (alignment == GRANULE) return find_within_page(slab, from, to, granules);
  size_t at = bits_find_gap(slab->taken, from * PAGE_GRANULES, end, granules, alignment / GRANULE);
  return at < end ? at * GRANULE : NO_ROOM;
}

size_t shared_slab_count(void) {
  return count;
}

struct shared_slab *shared_slab_at(size_t index) {
  return places()[index].slab;
}

size_t shared_slabs_bytes(void) {
  return RELAXED_LOAD(bytes_in_use);
}

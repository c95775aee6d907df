#include "heap/sizes.h"

#include "base/lock.h"
#include "base/os.h"
#include "heap/cache.h"
#include "heap/heap.h"
#include "map/units.h"
#include "threads/self.h"

#define TABLE_STEP (64 * KIB)

enum { ROW = 8 };

bool sizes_are_kept;
_Atomic size_t sizes_granules;

/* Before sizes were kept, the program was told that a shadowed object has more bytes than it asked
 * for. Which one is not known, so all of them keep their extra bytes. */
static _Atomic bool rounded;

/* Without memory for the table, the newest slots stay without entries. */
static NOINLINE void cover_all_slabs(void) {
  critical_enter();
  lock(LOCK_PRIVATE_SLABS);
  size_t bytes = units_span / GRANULE * sizeof(uint16_t);
  if (area_grow(AREA_SIZES, align_up(bytes, TABLE_STEP))) {
    sizes_granules = areas[AREA_SIZES].mapped / sizeof(uint16_t);
  }
  unlock(LOCK_PRIVATE_SLABS);
  critical_leave();
}

void sizes_start(void) {
  sizes_are_kept = true;
  cache_size_limit = 0;
  cover_all_slabs();
}

INLINE void fill_singly(uint16_t *entries, size_t count, long reach) {
  for (size_t i = 0; i < count; i++, reach -= GRANULE) {
    entries[i] = reach < 0 ? 0 : (uint16_t)min_size((size_t)reach, UINT16_MAX);
  }
}

static NOINLINE void fill_many(uint16_t *entries, size_t count, long reach) {
  typedef uint16_t row __attribute__((vector_size(ROW * sizeof(uint16_t)), aligned(2)));
  const row steps = (row){0, 1, 2, 3, 4, 5, 6, 7} * (uint16_t)GRANULE;
  for (; count >= ROW; entries += ROW, count -= ROW, reach -= ROW * GRANULE) {
    if (reach >= (long)(ROW * GRANULE) && reach <= UINT16_MAX) {
      *(row *)entries = (uint16_t)reach - steps;
    } else {
      fill_singly(entries, ROW, reach);
    }
  }
  fill_singly(entries, count, reach);
}

INLINE void fill(uint16_t *entries, size_t count, size_t size) {
  if (count > ROW) {
    fill_many(entries, count, (long)size + 1);
  } else {
    fill_singly(entries, count, (long)size + 1);
  }
}

void *sizes_record(void *object, size_t size) {
  size_t offset = (uintptr_t)object - areas[AREA_PRIVATE].start;
  if (offset >= RELAXED_LOAD(units_span)) return object;
  const struct slab *slab = unit_at_offset(offset);
  size_t first = offset / GRANULE, count = slab->slot_size / GRANULE;
  if (UNLIKELY(first + count > sizes_granules)) {
    cover_all_slabs();
    count = min_size(count, max_size(sizes_granules, first) - first);
  }
  /* The end of an object in a slab of its own could not be found in constant time. */
  fill(sizes_table() + first, count, slab->slots > 1 ? size : slab->slot_size - 1);
  return object;
}

void sizes_forget(uintptr_t start, size_t bytes) {
  size_t first = (start - areas[AREA_PRIVATE].start) / GRANULE;
  size_t end = min_size(first + bytes / GRANULE, sizes_granules);
  uintptr_t from = align_up((uintptr_t)(sizes_table() + first), PAGE);
  uintptr_t to = align_down((uintptr_t)(sizes_table() + end), PAGE);
  if (from < to) os_advise(from, to - from, MADV_DONTNEED);
}

static size_t requested_size(struct object object) {
  size_t first = (object.start - areas[AREA_PRIVATE].start) / GRANULE;
  size_t count = (object.size + 1) / GRANULE;
  const struct slab *slab = slab_at(object.start);
  if (first + count > sizes_granules || !slab || slab->slots == 1) return object.size;
  uint16_t *entries = sizes_table() + first;
  /* With entries, an object from before no longer needs the runtime for each access. */
  if (!entries[0] && object.state == OBJECT_LIVE) fill(entries, count, object.size);
  return min_size((size_t)sizes_reach(object.start) - 1, object.size);
}

struct object sizes_describe(uintptr_t address) {
  struct object object = heap_describe(address);
  if (object.state != OBJECT_LIVE && object.state != OBJECT_FREED) return object;
  if (area_contains(AREA_PRIVATE, address)) {
    object.size = requested_size(object);
  } else if (UNLIKELY(RELAXED_LOAD(rounded)) && !object.pooled) {
    if (object.state != OBJECT_LIVE) return (struct object){.state = OBJECT_FORGOTTEN};
    object.size = heap_usable_size_of(object);
  }
  return object;
}

static size_t promise_rounded(size_t size) {
  if (!RELAXED_LOAD(rounded)) rounded = true;
  return size;
}

size_t sizes_usable(const void *object) {
  size_t usable = heap_usable_size(object);
  if (sizes_are_kept) return sizes_describe((uintptr_t)object).size;
  return area_contains(AREA_PRIVATE, (uintptr_t)object) ? usable : promise_rounded(usable);
}

size_t sizes_good(size_t size, size_t alignment) {
  return sizes_are_kept ? max_size(size, 1) : promise_rounded(heap_good_size(size, alignment));
}

#include "heap/cache.h"

#include <string.h>

#include "base/arch.h"
#include "base/lock.h"
#include "base/meta.h"
#include "base/options.h"
#include "heap/grade.h"
#include "heap/plain.h"
#include "heap/pressure.h"
#include "heap/private_slab.h"

#define CREDIT (64 * KIB)
#define CLEAR_AHEAD (8 * KIB) /* what is cleared should still be in the cache when it is used */

struct cache cache_empty;
size_t cache_size_limit = SMALL_LIMIT;
THREAD_LOCAL struct local local = {.fast = &cache_empty, .plain = &cache_empty};

struct list all_caches;
static struct list idle;

void *cache_catch_up(void *object) {
  self_catch_up();
  return object;
}

void *cache_clear(void *object, size_t size_class) {
  if (brief_leave()) self_catch_up();
  return memset(object, 0, class_slot_size(size_class));
}

struct cache *cache_acquire(void) {
  if (LIKELY(local.cache)) return local.cache;
  lock(LOCK_PRIVATE_SLABS);
  struct cache *cache = LIST_FIRST(&idle, struct cache, idle);
  if (cache) {
    list_remove(&cache->idle);
  } else if ((cache = meta_alloc(sizeof *cache))) {
    list_push(&all_caches, &cache->all);
  }
  unlock(LOCK_PRIVATE_SLABS);
  return local.cache = cache;
}

static void settle_credit(size_t more_bytes, size_t new_credit) {
  size_t bytes = (size_t)(local.granted - local.credit) + more_bytes;
  local.credit = local.granted = (long)new_credit;
  if (bytes) pressure_note_freed(bytes);
}

void cache_release(void) {
  settle_credit(0, 0);
  local.fast = local.fast_outside = local.plain = local.plain_outside = &cache_empty;
  if (!local.cache) return;
  plain_flush(local.cache);
  lock(LOCK_PRIVATE_SLABS);
  list_push(&idle, &local.cache->idle);
  unlock(LOCK_PRIVATE_SLABS);
  local.cache = NULL;
}

/* Old bytes would look like pointers to the sweep. Clearing them here also fetches the lines.
 * Returns how many slots there are. */
static size_t clear_slots(const struct cursor *cursor, bool dirty) {
  size_t total = 0;
  for (uint64_t bits = cursor->vacant; bits;) {
    uint64_t carried = bits + (bits & -bits);
    size_t first = (size_t)__builtin_ctzl(bits);
    size_t count = (carried ? (size_t)__builtin_ctzl(carried) : SLOT_GROUP) - first;
    if (dirty)
      memset((void *)(cursor->base + first * cursor->slot_size), 0, count * cursor->slot_size);
    total += count;
    bits &= carried;
  }
  return total;
}

static uint64_t lowest_bits(uint64_t bits, size_t count) {
  uint64_t rest = bits;
  for (; count && rest; count--) rest &= rest - 1;
  return bits ^ rest;
}

static bool refill(struct cache *cache, size_t size_class) {
  __auto_type place = &cache->places[size_class];
  for (;; place->group++) {
    if (!place->slab || place->group == slab_groups(place->slab)) {
      place->slab = private_slab_take(size_class, place->taken++ >= BUSY_SLABS);
      place->group = 0;
      if (!place->slab) return false;
    }
    const struct slab *slab = place->slab;
    uint8_t *states = slab->states + (size_t)place->group * SLOT_GROUP;
    uint64_t vacant = arch_match_bytes(states, SLOT_VACANT), taken = vacant;
    if (!vacant) continue;
    if (slab->dirty && slab->slot_size > CLEAR_AHEAD / SLOT_GROUP) {
      taken = lowest_bits(vacant, max_size(CLEAR_AHEAD / slab->slot_size, 1));
    }
    struct cursor *cursor = &cache->cursors[size_class];
    *cursor = (struct cursor){taken, slot_start(slab, (size_t)place->group * SLOT_GROUP), states,
                              slab->slot_size};
    RELAXED_STORE(cache->claimed, RELAXED_LOAD(cache->claimed) + clear_slots(cursor, slab->dirty));
    place->group += taken == vacant;
    return true;
  }
}

void *cache_alloc(size_t size, size_t alignment) {
  size_t size_class = class_of(size, alignment);
  if (size_class == SPAN_CLASS) return private_slab_alloc_span(size, alignment, 0);
  struct cache *cache = cache_acquire();
  if (!cache) return NULL;
  struct cursor *cursor = &cache->cursors[size_class];
  void *object = cursor->vacant || refill(cache, size_class) ? cursor_take(cursor) : NULL;
  if (UNLIKELY(local.ended)) cache_release();
  return object;
}

bool cache_free(uintptr_t address) {
  struct object object = private_slab_describe(address);
  if (object.state != OBJECT_LIVE || object.start != address) return false;
  const struct slab *slab = slab_at(address);
  if (slab->depot) {
    plain_free(address);
    return true;
  }
  if (oscar_options.zero && !slab->tainted) memset((void *)address, 0, slab->slot_size);
  slab->states[slot_index(slab, address)] = SLOT_FREED;
  bool slow = oscar_options.zero || local.ended || grade_of_mode() == GRADE_PLAIN;
  settle_credit(slab->slot_size, slow ? 0 : CREDIT);
  return true;
}

static size_t unused_slots(const struct cache *cache) {
  size_t count = 0;
  for (size_t i = 0; i < CLASS_COUNT; i++) {
    for (uint64_t bits = *(const volatile uint64_t *)&cache->cursors[i].vacant; bits;
         bits &= bits - 1)
      count++;
  }
  return count;
}

void caches_add_stats(struct oscar_stats *stats) {
  lock(LOCK_PRIVATE_SLABS);
  LIST_EACH (&all_caches, struct cache, all, cache) {
    size_t unused = unused_slots(cache), claimed = cache->claimed;
    stats->allocations += claimed - min_size(unused, claimed);
  }
  unlock(LOCK_PRIVATE_SLABS);
}

static void strip(struct cache *cache) {
  cache->claimed -= min_size(unused_slots(cache), cache->claimed);
  memset(cache->cursors, 0, sizeof cache->cursors);
  memset(cache->places, 0, sizeof cache->places);
}

void caches_strip(void) {
  LIST_EACH (&all_caches, struct cache, all, cache) strip(cache);
}

void caches_after_fork(void) {
  LIST_EACH (&all_caches, struct cache, all, cache) {
    if (cache == local.cache || is_linked(&cache->idle)) continue;
    /* Its thread may have been halfway through a refill, or through a change to a bin. */
    strip(cache);
    if (cache->depot) memset(cache->bins, 0, sizeof cache->bins);
    list_push(&idle, &cache->idle);
  }
}

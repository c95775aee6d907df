/* Owns each thread's way into the private slabs, and the fast paths of quarantine mode.
 *
 * For each class a thread has one slab to itself, and a word of its vacant slots, already zeroed.
 * free needs no critical section: a thread stopped halfway through it still holds the pointer. */
#ifndef OSCAR_HEAP_CACHE_H
#define OSCAR_HEAP_CACHE_H

#include <oscar/oscar.h>

#include "base/list.h"
#include "heap/size_class.h"
#include "map/units.h"
#include "threads/self.h"

struct cursor {
  uint64_t vacant; /* of the group of slots that starts at `base` */
  uintptr_t base;
  uint8_t *states;
  size_t slot_size;
};

struct cache {
  struct cursor cursors[CLASS_COUNT];
  struct {
    struct slab *slab;
    uint32_t group; /* the next to look at */
    uint32_t taken; /* slabs, since the last sweep */
  } places[CLASS_COUNT];
  struct link all, idle;
  _Atomic size_t claimed; /* slots put in cursors */
  struct sampler *sampler;
};

struct local {
  /* The thread's cache while malloc may use it unasked, and otherwise one that is always empty. */
  struct cache *fast;
  long credit; /* bytes that it may free before it must add them to the shared count */
  long granted;
  struct cache *cache;
  bool enrolled; /* for a call at thread exit */
  bool ended;
};

SHARED_VARIABLE THREAD_LOCAL struct local local;
SHARED_VARIABLE struct cache cache_empty;
SHARED_VARIABLE struct list all_caches;

INLINE void *cursor_take(struct cursor *cursor) {
  uint64_t vacant = cursor->vacant;
  size_t index = (size_t)__builtin_ctzl(vacant);
  cursor->vacant = vacant & (vacant - 1);
  void *object = (void *)(cursor->base + index * cursor->slot_size);
  cursor->states[index] = SLOT_LIVE;
  if (!object) __builtin_unreachable();
  return object;
}

/* Returns `object`, after self_catch_up. */
__attribute__((returns_nonnull)) void *cache_catch_up(void *object);

/* A zeroed object, or NULL if the slow path must decide. That also catches up on signals. */
INLINE void *cache_try_alloc(size_t size) {
  if (UNLIKELY(size >= SMALL_LIMIT)) return NULL;
  brief_enter();
  struct cursor *cursor = &local.fast->cursors[size / GRANULE];
  if (UNLIKELY(!cursor->vacant)) {
    brief_leave();
    return NULL;
  }
  void *object = cursor_take(cursor);
  return brief_leave() ? cache_catch_up(object) : object;
}

/* The state of the live slot that starts at `object`, if its slab has a class; or NULL. */
INLINE uint8_t *cache_live_slot(const void *object, size_t *slot_size) {
  size_t offset = (uintptr_t)object - areas[AREA_PRIVATE].start;
  if (UNLIKELY(offset >= RELAXED_LOAD(units_span))) return NULL;
  const struct slab *slab = unit_at_offset(offset);
  uint64_t product = ((uintptr_t)object - slab->start) * slab->reciprocal;
  /* The fraction is this small only at the start of a slot. */
  if (UNLIKELY(product % ((uint64_t)1 << RECIPROCAL_SHIFT) >= slab->reciprocal)) return NULL;
  uint8_t *state = &slab->states[product >> RECIPROCAL_SHIFT];
  *slot_size = slab->slot_size;
  return LIKELY(*state == SLOT_LIVE) ? state : NULL;
}

/* False if the slow path must decide. */
INLINE bool cache_try_free(void *object) {
  size_t slot_size;
  uint8_t *state = cache_live_slot(object, &slot_size);
  if (UNLIKELY(!state)) return false;
  long credit = local.credit - (long)slot_size;
  if (UNLIKELY(credit < 0)) return false;
  local.credit = credit;
  *state = SLOT_FREED;
  return true;
}

/* ---- Inside a critical section ---- */

/* Gives the thread a cache if it has none. NULL if there is no memory. */
struct cache *cache_acquire(void);

/* A zeroed object without a shadow, or NULL. */
void *cache_alloc(size_t size, size_t alignment);

/* Quarantines an object without a shadow. False if no live one starts at `address`. */
MUST_USE bool cache_free(uintptr_t address);

/* Passes the thread's cache on to the next thread that needs one. */
void cache_release(void);

void caches_add_stats(struct oscar_stats *stats);

/* With the world stopped: takes every thread's slabs back. */
void caches_strip(void);

/* In a fork child, where the other threads are gone. */
void caches_after_fork(void);

#endif

/* Owns each thread's way into the private slabs, and the fast paths.
 *
 * In quarantine mode a thread has one slab of each class to itself, and a word of its vacant slots,
 * already zeroed. free needs no critical section: a thread stopped halfway through it still holds
 * the pointer. In the plain heap it has a bin of slots for each class instead. Those paths follow
 * where the quarantine's have failed, and so cost that mode nothing. */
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

struct slot {
  void *object;
  uint8_t *state;
};

/* A stack. All NULL until it is first used. */
struct bin {
  struct slot *top, *bottom, *limit;
};

struct cache {
  struct cursor cursors[CLASS_COUNT];
  struct {
    struct slab *slab;
    uint32_t group; /* the next to look at */
    uint32_t taken; /* slabs, since the last sweep */
  } places[CLASS_COUNT];
  struct link all, idle;
  _Atomic size_t claimed; /* slots put in cursors, or handed out of the plain heap */
  struct sampler *sampler;
  uint8_t depot; /* that its bins are filled from; 0 if they never were */
  struct bin bins[CLASS_COUNT];
};

struct local {
  /* The thread's cache while malloc may use it unasked, and otherwise one that is always empty. */
  struct cache *fast;
  struct cache *plain; /* the same, for its bins */
  long credit;         /* bytes that it may free before it must add them to the shared count */
  long granted;
  struct cache *cache;
  /* It is in a safe block if its depth is above the floor, where an exempt statement began. */
  uint32_t block_depth, block_floor;
  struct cache *fast_outside, *plain_outside; /* set aside during a safe block */
  bool enrolled;                              /* for a call at thread exit */
  bool ended;
  uint8_t early_frees; /* in the plain heap, before it had a cache */
};

SHARED_VARIABLE THREAD_LOCAL struct local local;
SHARED_VARIABLE struct cache cache_empty;
/* SMALL_LIMIT, or 0 once every allocation has to pass heap/sizes.h. */
SHARED_VARIABLE size_t cache_size_limit;
SHARED_VARIABLE struct list all_caches;

INLINE bool local_is_in_block(void) {
  return local.block_depth > local.block_floor;
}

INLINE void *cursor_take(struct cursor *cursor) {
  uint64_t vacant = cursor->vacant;
  size_t index = (size_t)__builtin_ctzl(vacant);
  cursor->vacant = vacant & (vacant - 1);
  void *object = (void *)(cursor->base + index * cursor->slot_size);
  cursor->states[index] = SLOT_LIVE;
  if (!object) __builtin_unreachable();
  return object;
}

INLINE void *cache_hand_out(struct cache *cache, struct slot slot) {
  RELAXED_STORE(cache->claimed, RELAXED_LOAD(cache->claimed) + 1);
  *slot.state = SLOT_LIVE;
  if (!slot.object) __builtin_unreachable();
  return slot.object;
}

INLINE void bin_push(struct bin *bin, struct slot slot) {
  *bin->top++ = slot;
  *slot.state = SLOT_BINNED;
}

/* Returns `object`, after self_catch_up. */
__attribute__((returns_nonnull)) void *cache_catch_up(void *object);

/* Ends a brief critical section, and returns the object zeroed. */
__attribute__((returns_nonnull)) void *cache_clear(void *object, size_t size_class);

/* Ends the brief critical section that the caller has begun. */
INLINE void *bins_try_alloc(size_t size_class, bool zeroed) {
  struct cache *cache = local.plain;
  struct bin *bin = &cache->bins[size_class];
  if (UNLIKELY(bin->top == bin->bottom)) {
    brief_leave();
    return NULL;
  }
  void *object = cache_hand_out(cache, *--bin->top);
  if (zeroed) return cache_clear(object, size_class);
  return brief_leave() ? cache_catch_up(object) : object;
}

/* NULL if the slow path must decide. That also catches up on signals. */
INLINE void *cache_try_class(size_t size_class, bool zeroed) {
  brief_enter();
  struct cursor *cursor = &local.fast->cursors[size_class];
  if (UNLIKELY(!cursor->vacant)) return bins_try_alloc(size_class, zeroed);
  void *object = cursor_take(cursor);
  return brief_leave() ? cache_catch_up(object) : object;
}

INLINE void *cache_try_below(size_t limit, size_t size, bool zeroed) {
  return LIKELY(size < limit) ? cache_try_class(size / GRANULE, zeroed) : NULL;
}

INLINE void *cache_try_alloc(size_t size, bool zeroed) {
  return cache_try_below(cache_size_limit, size, zeroed);
}

/* The state of the live slot that starts at `object`, if its slab has a class; or NULL. */
INLINE uint8_t *cache_live_slot(const void *object, const struct slab **unit) {
  size_t offset = (uintptr_t)object - areas[AREA_PRIVATE].start;
  if (UNLIKELY(offset >= RELAXED_LOAD(units_span))) return NULL;
  const struct slab *slab = *unit = unit_at_offset(offset);
  uint64_t product = ((uintptr_t)object - slab->start) * slab->reciprocal;
  /* The fraction is this small only at the start of a slot. */
  if (UNLIKELY(product % ((uint64_t)1 << RECIPROCAL_SHIFT) >= slab->reciprocal)) return NULL;
  uint8_t *state = &slab->states[product >> RECIPROCAL_SHIFT];
  return LIKELY(*state == SLOT_LIVE) ? state : NULL;
}

INLINE bool bins_try_free(const struct slab *unit, struct slot slot) {
  if (UNLIKELY(!unit->depot)) return false;
  size_t size_class = unit->size_class;
  brief_enter();
  struct bin *bin = &local.plain->bins[size_class];
  if (UNLIKELY(bin->top == bin->limit)) {
    brief_leave();
    return false;
  }
  bin_push(bin, slot);
  if (brief_leave()) self_catch_up();
  return true;
}

/* False if the slow path must decide. A process with a plain heap is given no credit. */
INLINE bool cache_try_free(void *object) {
  const struct slab *unit;
  uint8_t *state = cache_live_slot(object, &unit);
  if (UNLIKELY(!state)) return false;
  long credit = local.credit - (long)unit->slot_size;
  if (UNLIKELY(credit < 0)) return bins_try_free(unit, (struct slot){object, state});
  local.credit = credit;
  *state = SLOT_FREED;
  return true;
}

/* ---- Inside a critical section ---- */

/* Gives the thread a cache if it has none. NULL if there is no memory. */
struct cache *cache_acquire(void);

/* A zeroed object without a shadow, or NULL. */
void *cache_alloc(size_t size, size_t alignment);

/* Frees an object without a shadow. False if no live one starts at `address`. */
MUST_USE bool cache_free(uintptr_t address);

/* Passes the thread's cache on to the next thread that needs one. */
void cache_release(void);

void caches_add_stats(struct oscar_stats *stats);

/* With the world stopped: takes every thread's slabs back. */
void caches_strip(void);

/* In a fork child, where the other threads are gone. */
void caches_after_fork(void);

#endif

#include "heap/plain.h"

#include <string.h>

#include "base/lock.h"
#include "base/meta.h"
#include "heap/private_slab.h"

#define BIN_BYTES (8 * KIB)
enum { BIN_SLOTS_MAX = 128, EMPTIES_KEPT = 16, LISTING_SHARE = 16 };

struct depot {
  _Alignas(CACHE_LINE) struct list roomy[CLASS_COUNT]; /* slabs */
  uint32_t slabs[CLASS_COUNT];
  /* The last slabs to become empty, so that one object's life does not make and break a slab. */
  struct slab *empties[EMPTIES_KEPT];
  size_t next_empty;
};

static struct depot depots[USUAL_ARENAS];
static _Atomic unsigned depots_given;

/* Depots are numbered from 1. */
static struct depot *enter_depot(unsigned number) {
  lock(LOCK_ARENA + number - 1);
  return &depots[number - 1];
}

static void leave_depot(const struct depot *depot) {
  unlock(LOCK_ARENA + (depot - depots));
}

/* ---- Slabs ---- */

static struct slab *roomy_slab(struct depot *depot, size_t size_class) {
  struct slab *slab = LIST_FIRST(&depot->roomy[size_class], struct slab, roomy);
  if (slab) return slab;
  slab = private_slab_create(size_class, depot->slabs[size_class] >= BUSY_SLABS,
                             (uint8_t)(depot - depots + 1));
  if (!slab) return NULL;
  depot->slabs[size_class]++;
  slab->vacant = slab->slots;
  list_push(&depot->roomy[size_class], &slab->roomy);
  return slab;
}

/* Fills slots[0, count) from the end, so that a bin gives them out by rising address. */
static void take_slots(struct slab *slab, struct slot *slots, size_t count) {
  slab->vacant = (uint16_t)(slab->vacant - count);
  slab->resident = true;
  if (!slab->vacant) list_remove(&slab->roomy);
  size_t group = slab->group, slot_size = slab->slot_size;
  for (struct slot *slot = slots + count;; group = (group + 1) % slab_groups(slab)) {
    uint8_t *states = slab->states + group * SLOT_GROUP;
    uintptr_t base = slot_start(slab, group * SLOT_GROUP);
    for (uint64_t bits = arch_match_bytes(states, SLOT_VACANT); bits; bits &= bits - 1) {
      size_t index = (size_t)__builtin_ctzl(bits);
      states[index] = SLOT_BINNED;
      *--slot = (struct slot){(void *)(base + index * slot_size), &states[index]};
      if (slot > slots) continue;
      slab->group = (uint8_t)group;
      return;
    }
  }
}

static void stop_keeping(struct depot *depot, size_t index) {
  struct slab *slab = depot->empties[index];
  depot->empties[index] = NULL;
  if (!slab) return;
  slab->kept = false;
  if (slab->vacant < slab->slots) return;
  list_remove(&slab->roomy);
  depot->slabs[slab->size_class]--;
  private_slab_dissolve(slab);
}

/* A slab is listed only once it has a fair number of slots to give. */
static void note_vacated(struct depot *depot, struct slab *slab, size_t count) {
  slab->vacant = (uint16_t)(slab->vacant + count);
  slab->resident = true;
  if (!is_linked(&slab->roomy) && slab->vacant >= slab->slots / LISTING_SHARE) {
    list_push(&depot->roomy[slab->size_class], &slab->roomy);
  }
  if (slab->vacant < slab->slots || slab->kept) return;
  size_t index = depot->next_empty++ % EMPTIES_KEPT;
  stop_keeping(depot, index);
  depot->empties[index] = slab;
  slab->kept = true;
  slab->group = 0;
}

static void return_slots(const struct slot *slot, const struct slot *end) {
  struct depot *depot = NULL;
  while (slot < end) {
    struct slab *slab = slab_at((uintptr_t)slot->object);
    if (depot != &depots[slab->depot - 1]) {
      if (depot) leave_depot(depot);
      depot = enter_depot(slab->depot);
    }
    const struct slot *first = slot;
    uintptr_t start = slab->start, bytes = slab->units * UNIT;
    for (; slot < end && (uintptr_t)slot->object - start < bytes; slot++) {
      *slot->state = SLOT_VACANT;
    }
    note_vacated(depot, slab, (size_t)(slot - first));
  }
  if (depot) leave_depot(depot);
}

/* ---- Bins ---- */

/* NULL if the class has none. */
static struct bin *open_bin(struct cache *cache, size_t size_class) {
  struct bin *bin = &cache->bins[size_class];
  if (LIKELY(bin->bottom)) return bin;
  size_t capacity = min_size(BIN_BYTES / class_slot_size(size_class), BIN_SLOTS_MAX);
  struct slot *slots = capacity ? meta_alloc(capacity * sizeof *slots) : NULL;
  if (!slots) return NULL;
  *bin = (struct bin){slots, slots, slots + capacity};
  return bin;
}

static size_t half_of(const struct bin *bin) {
  return divide_up((size_t)(bin->limit - bin->bottom), 2);
}

/* Gives the thread a cache, and its fast paths the use of it. */
static struct cache *open_cache(void) {
  struct cache *cache = cache_acquire();
  if (!cache) return NULL;
  if (!cache->depot) cache->depot = (uint8_t)(depots_given++ % USUAL_ARENAS + 1);
  if (!local_is_in_block()) local.plain = cache;
  return cache;
}

/* Returns how many it found. */
static size_t fill(const struct cache *cache, size_t size_class, struct slot *slots, size_t most) {
  struct depot *depot = enter_depot(cache->depot);
  struct slab *slab = roomy_slab(depot, size_class);
  size_t count = slab ? min_size(most, slab->vacant) : 0;
  if (slab) take_slots(slab, slots, count);
  leave_depot(depot);
  return count;
}

static bool next_slot(struct cache *cache, size_t size_class, struct slot *slot) {
  struct bin *bin = open_bin(cache, size_class);
  if (!bin) return fill(cache, size_class, slot, 1);
  if (bin->top == bin->bottom) bin->top += fill(cache, size_class, bin->bottom, half_of(bin));
  if (bin->top == bin->bottom) return false;
  *slot = *--bin->top;
  return true;
}

void *plain_alloc(size_t size, size_t alignment, bool zeroed) {
  struct cache *cache = open_cache();
  if (!cache) return NULL;
  size_t size_class = class_of(size, alignment);
  struct slot slot;
  void *object = NULL;
  if (size_class == SPAN_CLASS) {
    object = private_slab_alloc_span(size, alignment, cache->depot);
  } else if (next_slot(cache, size_class, &slot)) {
    object = cache_hand_out(cache, slot);
    if (zeroed) memset(object, 0, class_slot_size(size_class));
  }
  if (UNLIKELY(local.ended)) cache_release();
  return object;
}

/* glibc frees a little on a thread after its last destructor. If that is the thread's first call,
 * nothing would give its cache back. */
static bool frees_by_cache(void) {
  return !local.ended && (local.cache || ++local.early_frees == UINT8_MAX);
}

void plain_free(uintptr_t address) {
  struct slab *slab = slab_at(address);
  if (slab->size_class == SPAN_CLASS) {
    private_slab_dissolve(slab);
    return;
  }
  struct slot slot = {(void *)address, &slab->states[slot_index(slab, address)]};
  struct cache *cache = frees_by_cache() ? open_cache() : NULL;
  struct bin *bin = cache ? open_bin(cache, slab->size_class) : NULL;
  if (!bin) {
    return_slots(&slot, &slot + 1);
    return;
  }
  if (bin->top == bin->limit) {
    size_t oldest = half_of(bin);
    return_slots(bin->bottom, bin->bottom + oldest);
    bin->top -= oldest;
    memmove(bin->bottom, bin->bottom + oldest, (size_t)(bin->top - bin->bottom) * sizeof slot);
  }
  bin_push(bin, slot);
}

void plain_flush(struct cache *cache) {
  for (struct bin *bin = cache->bins; cache->depot && bin < cache->bins + CLASS_COUNT; bin++) {
    return_slots(bin->bottom, bin->top);
    bin->top = bin->bottom;
  }
}

bool plain_trim(void) {
  if (local.cache) plain_flush(local.cache);
  bool any = false;
  for (unsigned number = 1; number <= min_size(depots_given, USUAL_ARENAS); number++) {
    struct depot *depot = enter_depot(number);
    for (size_t i = 0; i < EMPTIES_KEPT; i++) stop_keeping(depot, i);
    for (size_t i = 0; i < CLASS_COUNT; i++) {
      LIST_EACH (&depot->roomy[i], struct slab, roomy, slab) {
        if (slab->resident) any |= private_slab_return_pages(slab);
      }
    }
    leave_depot(depot);
  }
  return private_slabs_return_units() || any;
}

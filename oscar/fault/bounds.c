#include "fault/bounds.h"

#include "base/options.h"
#include "heap/large.h"
#include "heap/sizes.h"
#include "heap/start.h"
#include "map/units.h"
#include "shadow/view.h"

_Static_assert(GRANULE == 1 << BOUNDS_GRANULE_BITS, "compiled programs read the table of sizes");

void bounds_attach(struct bounds_module *module) {
  heap_start();
  if (oscar_options.mode == MODE_OFF) return;
  sizes_start();
  module->first_granule = areas[AREA_PRIVATE].start / GRANULE;
  module->table = sizes_table();
  module->heap_start = areas[AREA_PRIVATE].start;
  atomic_thread_fence(memory_order_release);
  module->heap_bytes = layout_base() + LAYOUT_BYTES - module->heap_start;
  module->granules = sizes_granules;
}

INLINE bool is_known(struct object object) {
  return object.state == OBJECT_LIVE || object.state == OBJECT_FREED;
}

INLINE bool holds(struct object object, uintptr_t address, size_t bytes) {
  size_t offset = address - object.start;
  return is_known(object) && offset <= object.size && bytes <= object.size - offset;
}

INLINE int64_t reach_in(struct object object, uintptr_t address) {
  return holds(object, address, 0) ? (int64_t)(object.start + object.size - address) + 1 : 0;
}

/* For the usual kinds of object. It may understate, and is 0 or less for the others. */
INLINE int64_t quick_reach(uintptr_t address) {
  const struct region *region = region_at(address);
  if (!region) return sizes_reach(address);
  if (region->kind == REGION_LARGE) return reach_in(large_describe(region, address), address);
  if (region->kind != REGION_VIEW) return 0;
  return reach_in(view_describe((const struct view *)region, address), address);
}

static NOINLINE int64_t careful_reach(uintptr_t address) {
  if (!area_contains(AREA_SHADOWS, address) && !area_contains(AREA_PRIVATE, address)) {
    return BOUNDS_ENDLESS;
  }
  return reach_in(sizes_describe(address), address);
}

INLINE int64_t reach_of(uintptr_t address) {
  int64_t reach = quick_reach(address);
  return reach > 0 ? reach : careful_reach(address);
}

int64_t bounds_reach(uintptr_t address) {
  return reach_of(address);
}

int64_t bounds_reach_for(struct bounds_module *module, uintptr_t address) {
  size_t granules = sizes_granules;
  if (UNLIKELY(module->granules < granules)) module->granules = granules;
  return reach_of(address);
}

/* A shadow may end with its page, and then its end pointer lies in the next one. */
static struct object object_ending_at(uintptr_t base) {
  struct object object = base % PAGE ? (struct object){0} : sizes_describe(base - 1);
  return is_known(object) && object.start + object.size == base ? object : (struct object){0};
}

uintptr_t bounds_origin(uintptr_t base) {
  const struct slab *slab = slab_at(base);
  if (slab) return slot_start(slab, slot_index(slab, base));
  struct object object = sizes_describe(base);
  if (!holds(object, base, 0)) object = object_ending_at(base);
  return is_known(object) ? object.start : base;
}

static NOINLINE void judge(uintptr_t base, uintptr_t address, size_t bytes, enum access access) {
  if (!bytes && access != ACCESS_NONE) return;
  struct object object = sizes_describe(base);
  /* The object before may be changing under another thread, so it is looked at only if need be. */
  if (holds(object, base, 0) && holds(object, address, bytes)) return;
  struct object before = object_ending_at(base);
  if (!holds(object, base, 0)) {
    object = before;
  } else if (before.state == OBJECT_LIVE && holds(before, address, bytes)) {
    return;
  }
  if (access == ACCESS_NONE) {
    /* Pools have no spare byte. Programs move pointers by the distance that realloc moved. */
    if (object.state != OBJECT_LIVE || object.pooled) return;
  } else if (!is_known(object)) {
    /* Unchecked code has taken the base out of its object, so only the address can be judged. */
    object = sizes_describe(address);
  }
  if (is_known(object) && !holds(object, address, bytes)) {
    report_overflow(address, bytes, access, object);
  }
}

void bounds_check(uintptr_t base, uintptr_t address, size_t bytes, enum access access) {
  uintptr_t low = min_size(base, address);
  int64_t reach = quick_reach(low);
  bool inside = reach > 0 && max_size(base, address) - low < (size_t)reach &&
                bytes < (size_t)reach - (address - low);
  if (!inside) judge(base, address, bytes, access);
}

/* Hash functions and the like read the word that holds the last byte, and mask the rest off. That
 * rest is padding, except in a pool. */
void bounds_check_word(uintptr_t base, uintptr_t address, size_t bytes) {
  bool harmless = !(address & (bytes - 1)) && bounds_reach(address) > 1 &&
                  (area_contains(AREA_PRIVATE, address) || !sizes_describe(address).pooled);
  bounds_check(base, address, harmless ? 1 : bytes, ACCESS_READ);
}

#include "fault/bounds.h"

#include "base/options.h"
#include "heap/sizes.h"
#include "heap/start.h"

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
  bounds_refresh(module);
}

void bounds_refresh(struct bounds_module *module) {
  size_t granules = sizes_granules;
  if (UNLIKELY(module->granules < granules)) module->granules = granules;
}

static bool is_known(struct object object) {
  return object.state == OBJECT_LIVE || object.state == OBJECT_FREED;
}

static bool holds(struct object object, uintptr_t address, size_t bytes) {
  size_t offset = address - object.start;
  return is_known(object) && offset <= object.size && bytes <= object.size - offset;
}

/* 0 or less if the table does not know. */
INLINE int64_t reach_by_table(uintptr_t address) {
  size_t granule = (address - areas[AREA_PRIVATE].start) / GRANULE;
  uint16_t entry = granule < sizes_granules ? sizes_table()[granule] : 0;
  return entry == BOUNDS_ENTRY_MAX ? 0 : entry - (int64_t)(address % GRANULE);
}

int64_t bounds_reach(uintptr_t address) {
  int64_t reach = reach_by_table(address);
  if (reach > 0) return reach;
  if (!area_contains(AREA_SHADOWS, address) && !area_contains(AREA_PRIVATE, address)) {
    return BOUNDS_ENDLESS;
  }
  struct object object = sizes_describe(address);
  return holds(object, address, 0) ? (int64_t)(object.start + object.size - address) + 1 : 0;
}

/* A shadow may end with its page, and then its end pointer lies in the next one. */
static struct object object_ending_at(uintptr_t base) {
  struct object object = base % PAGE ? (struct object){0} : sizes_describe(base - 1);
  return is_known(object) && object.start + object.size == base ? object : (struct object){0};
}

uintptr_t bounds_origin(uintptr_t base) {
  struct object object = sizes_describe(base);
  if (!holds(object, base, 0)) object = object_ending_at(base);
  return is_known(object) ? object.start : base;
}

static NOINLINE void judge(uintptr_t base, uintptr_t address, size_t bytes, enum access access) {
  if (!bytes && access != ACCESS_NONE) return;
  struct object object = sizes_describe(base), before = object_ending_at(base);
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
  /* Mostly, the address lies before its base. */
  int64_t reach = reach_by_table(address);
  if (reach > 0 && base - address < (size_t)reach && bytes < (size_t)reach) return;
  judge(base, address, bytes, access);
}

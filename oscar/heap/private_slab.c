#include "heap/private_slab.h"

#include <string.h>

#include "base/bits.h"
#include "base/lock.h"
#include "base/meta.h"
#include "base/os.h"
#include "heap/grade.h"
#include "heap/huge_pages.h"
#include "heap/large.h"
#include "heap/pressure.h"
#include "heap/size_class.h"
#include "heap/sizes.h"
#include "map/ledger.h"
#include "report/counters.h"
#include "sweep/scan.h"

enum { HINTS = 64, IDLE_SWEEPS = 3, TAIL_SHARE = 16 };
#define IDLE_MIN (16 * MIB)

static struct slab *_Atomic listed[CLASS_COUNT];
static _Atomic size_t slab_bytes, listed_bytes;
static size_t span_allocations;
TALLY(slab_bytes, STAT_BIT(heap_bytes));
TALLY(span_allocations, STAT_BIT(allocations));
static size_t idle_bytes; /* roughly, of resident units that the plain heap has given up */

/* No run of i + 1 vacant units starts below hints[i]. */
static size_t hints[HINTS];

static size_t unit_count(void) {
  return units_span / UNIT;
}

static uintptr_t unit_start(size_t index) {
  return areas[AREA_PRIVATE].start + index * UNIT;
}

/* A bit for each unit that belongs to a slab. */
static uint64_t *used_units(void) {
  return (uint64_t *)areas[AREA_USED_UNITS].start;
}

static size_t find_units(size_t count, size_t alignment) {
  /* The first unit stays empty, as `areas` would look like a pointer to it. */
  size_t *hint = &hints[min_size(count, HINTS) - 1], first = max_size(*hint, 1);
  for (;;) {
    first = max_size(first, bits_find(used_units(), first, unit_count(), false));
    first = (align_up(unit_start(first), alignment) - unit_start(0)) / UNIT;
    size_t end = min_size(first + count, unit_count());
    size_t used = bits_find(used_units(), first, end, true);
    if (used == end) break;
    first = used + 1;
  }
  if (count <= HINTS && alignment == UNIT) *hint = first;
  return first;
}

static bool grow_area(size_t bytes) {
  const struct area_bounds *area = &areas[AREA_PRIVATE];
  size_t before = area->mapped;
  /* The area grows from its last page, and would inherit a lock or advice that an object there had.
   */
  if (!area_grow(AREA_PRIVATE, bytes + PAGE)) return false;
  if (area->mapped > before && grade_of_mode() != GRADE_PLAIN) huge_pages_note_growth(before);
  return true;
}

static bool return_pages(uintptr_t start, size_t bytes) {
  huge_pages_stop();
  sizes_forget(start, bytes);
  return os_advise(start, bytes, MADV_DONTNEED);
}

static struct slab *create(size_t size_class, size_t slot_size, size_t units, size_t alignment,
                           uint8_t depot) {
  size_t slots = units * UNIT / slot_size, padded = align_up(slots + 1, SLOT_GROUP);
  size_t first = find_units(units, alignment), end = first + units;
  if (!grow_area(end * UNIT) || !scan_provide(end * UNIT) ||
      !area_grow(AREA_USED_UNITS, divide_up(end, 64) * sizeof(uint64_t)) ||
      !area_grow(AREA_UNITS, end * sizeof(struct slab))) {
    return NULL;
  }
  uint8_t *states = meta_alloc(padded);
  if (!states) return NULL;
  memset(states + slots, SLOT_NONE, padded - slots);

  struct slab slab = {.start = unit_start(first),
                      .states = states,
                      .slot_size = slot_size,
                      .units = (uint32_t)units,
                      .slots = (uint16_t)slots,
                      .size_class = (uint8_t)size_class,
                      .depot = depot,
                      .resident = true};
  if (slots > 1) slab.reciprocal = ((uint64_t)1 << RECIPROCAL_SHIFT) / slot_size + 1;
  size_t growth = 0;
  for (size_t i = first; i < end; i++) {
    slab.dirty |= unit_table()[i].dirty;
    growth += unit_table()[i].resident ? 0 : UNIT;
  }
  for (size_t i = first; i < end; i++) memcpy(&unit_table()[i], &slab, sizeof slab);
  bits_assign(used_units(), first, end, true);
  idle_bytes -= min_size(idle_bytes, units * UNIT - growth);
  units_span = max_size(units_span, end * UNIT);
  slab_bytes += units * UNIT;
  if (growth) {
    large_make_way(growth);
    pressure_check_quarantine(false);
  }
  return &unit_table()[first];
}

struct slab *private_slab_take(size_t size_class, bool busy) {
  struct slab *slab = listed[size_class];
  while (slab && !atomic_compare_exchange_weak(&listed[size_class], &slab, slab->next)) continue;
  if (slab) {
    listed_bytes -= slab->vacant * slab->slot_size;
    slab->idle_sweeps = 0;
    if (!slab->resident) pressure_check_quarantine(false);
    slab->resident = true;
    return slab;
  }
  return private_slab_create(size_class, busy, 0);
}

struct slab *private_slab_create(size_t size_class, bool busy, uint8_t depot) {
  size_t slot_size = class_slot_size(size_class);
  size_t units = max_size(divide_up(2 * slot_size, UNIT), busy ? BUSY_UNITS : 1);
  while (units * UNIT % slot_size > units * UNIT / TAIL_SHARE) units++;
  lock(LOCK_PRIVATE_SLABS);
  struct slab *slab =
      create(size_class, slot_size, units,
             size_class >= FIRST_POWER_CLASS ? max_size(slot_size, UNIT) : UNIT, depot);
  unlock(LOCK_PRIVATE_SLABS);
  return slab;
}

void *private_slab_alloc_span(size_t size, size_t alignment, uint8_t depot) {
  size_t capacity = areas[AREA_PRIVATE].capacity, units = size / UNIT + 1;
  if (size >= capacity || alignment >= capacity) return NULL;
  lock(LOCK_PRIVATE_SLABS);
  struct slab *slab = create(SPAN_CLASS, units * UNIT, units, max_size(alignment, UNIT), depot);
  if (slab) slab->states[0] = SLOT_LIVE;
  span_allocations += slab != NULL;
  unlock(LOCK_PRIVATE_SLABS);
  if (!slab) return NULL;
  return slab->dirty ? memset((void *)slab->start, 0, slab->slot_size) : (void *)slab->start;
}

bool private_slab_match(const struct slab *slab, enum slot_state state,
                        uint64_t bits[SLAB_GROUPS_MAX]) {
  uint64_t any = 0;
  for (size_t group = 0; group < slab_groups(slab); group++) {
    any |= bits[group] = arch_match_bytes(slab->states + group * SLOT_GROUP, (uint8_t)state);
  }
  return any;
}

size_t private_slab_count(const struct slab *slab, enum slot_state state) {
  size_t count = 0;
  for (size_t group = 0; group < slab_groups(slab); group++) {
    count += arch_count_bytes(slab->states + group * SLOT_GROUP, (uint8_t)state);
  }
  return count;
}

struct object private_slab_describe(uintptr_t address) {
  const struct slab *slab = slab_at(address);
  if (!slab) return (struct object){0};
  /* Unless the caller owns an object there, the slab may be broken up or replaced meanwhile. */
  const uint8_t *states = *(uint8_t *const volatile *)&slab->states;
  size_t index = slot_index(slab, address);
  uint8_t state = states && index < slab->slots ? states[index] : SLOT_NONE;
  if (state == SLOT_NONE || (state == SLOT_VACANT && !slab->depot)) return (struct object){0};
  return (struct object){state == SLOT_LIVE ? OBJECT_LIVE : OBJECT_FREED, false,
                         slot_start(slab, index), slab->slot_size - 1, false};
}

size_t private_slabs_bytes(void) {
  return RELAXED_LOAD(slab_bytes);
}

size_t private_slabs_used_bytes(void) {
  return RELAXED_LOAD(slab_bytes) - RELAXED_LOAD(listed_bytes);
}

struct slab *private_slab_next(const struct slab *slab) {
  size_t index = slab ? (size_t)(slab - unit_table()) + slab->units : 0;
  while (index < unit_count() && !unit_table()[index].states) index++;
  return index < unit_count() ? &unit_table()[index] : NULL;
}

void private_slabs_add_stats(struct oscar_stats *stats) {
  stats_begin_slabs(stats);
  lock(LOCK_PRIVATE_SLABS);
  for (const struct slab *slab = NULL; (slab = private_slab_next(slab));) {
    stats_add_slab(stats, slab->slot_size, private_slab_count(slab, SLOT_LIVE),
                   private_slab_count(slab, SLOT_FREED));
  }
  unlock(LOCK_PRIVATE_SLABS);
  stats_end_slabs(stats);
}

/* ---- Giving memory up ---- */

/* `units` stays, so that private_slab_next can step over what is now vacant. */
static void dissolve(struct slab *slab) {
  meta_free(slab->states);
  slab_bytes -= slab->units * UNIT;
  if (slab->tainted) ledger_remove(slab->start, slab->start + slab->units * UNIT);
  size_t first = (size_t)(slab - unit_table());
  bits_assign(used_units(), first, first + slab->units, false);
  for (size_t i = 0; i < slab->units; i++) {
    slab[i].states = NULL;
    slab[i].reciprocal = 0;
    slab[i].dirty = slab[i].resident = true;
  }
}

bool private_slab_return_pages(struct slab *slab) {
  bool any = false;
  uint64_t vacant[SLAB_GROUPS_MAX] = {0};
  private_slab_match(slab, SLOT_VACANT, vacant);
  for (size_t from, to = 0; bits_next_run(vacant, slab->slots, &from, &to);) {
    uintptr_t start = align_up(slot_start(slab, from), PAGE);
    uintptr_t end = align_down(slot_start(slab, to), PAGE);
    if (start < end) any |= return_pages(start, end - start);
  }
  slab->resident = false;
  return any;
}

/* The lowest are kept, as they are the first to be used again. */
static bool return_vacant_units(size_t keep) {
  bool any = false;
  idle_bytes = min_size(idle_bytes, keep);
  for (size_t first = 0, end; first < unit_count(); first = end + 1) {
    for (end = first;
         end < unit_count() && !unit_table()[end].states && unit_table()[end].resident;)
      end++;
    size_t kept = min_size(end - first, keep / UNIT);
    keep -= kept * UNIT;
    first += kept;
    if (first == end || !return_pages(unit_start(first), (end - first) * UNIT)) continue;
    for (size_t i = first; i < end; i++) unit_table()[i].dirty = unit_table()[i].resident = false;
    any = true;
  }
  return any;
}

void private_slab_dissolve(struct slab *slab) {
  lock(LOCK_PRIVATE_SLABS);
  dissolve(slab);
  size_t first = (size_t)(slab - unit_table());
  for (size_t i = 0; i < HINTS; i++) hints[i] = min_size(hints[i], first - min_size(i, first));
  idle_bytes += slab->units * UNIT;
  size_t allowed = max_size(IDLE_MIN, slab_bytes);
  if (idle_bytes > allowed) return_vacant_units(allowed / 2);
  unlock(LOCK_PRIVATE_SLABS);
}

bool private_slabs_return_units(void) {
  lock(LOCK_PRIVATE_SLABS);
  bool any = return_vacant_units(0);
  unlock(LOCK_PRIVATE_SLABS);
  return any;
}

/* ---- After a sweep ---- */

void private_slabs_relist(void) {
  struct slab *first[CLASS_COUNT] = {0}, *last[CLASS_COUNT] = {0};
  size_t vacant_bytes = 0;
  for (struct slab *slab = NULL; (slab = private_slab_next(slab));) {
    if (slab->depot) continue;
    slab->vacant = (uint16_t)private_slab_count(slab, SLOT_VACANT);
    if (slab->vacant == slab->slots) dissolve(slab);
    if (!slab->vacant || slab->vacant == slab->slots) continue;
    slab->next = NULL;
    *(last[slab->size_class] ? &last[slab->size_class]->next : &first[slab->size_class]) = slab;
    last[slab->size_class] = slab;
    vacant_bytes += slab->vacant * slab->slot_size;
  }
  for (size_t i = 0; i < CLASS_COUNT; i++) RELAXED_STORE(listed[i], first[i]);
  listed_bytes = vacant_bytes;
  memset(hints, 0, sizeof hints);
}

void private_slabs_return(size_t keep) {
  size_t kept = 0;
  for (struct slab *slab = NULL; (slab = private_slab_next(slab));) {
    if (slab->depot || !slab->vacant || !slab->resident) continue;
    kept += slab->vacant * slab->slot_size;
    if (kept > 2 * keep || ++slab->idle_sweeps >= IDLE_SWEEPS) private_slab_return_pages(slab);
  }
  return_vacant_units(keep);
}

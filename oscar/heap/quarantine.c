#include "heap/quarantine.h"

#include "base/arch.h"
#include "base/bits.h"
#include "base/options.h"
#include "heap/private_slab.h"
#include "sweep/foreign.h"
#include "sweep/scan.h"

/* Returns the number of slots in `state`. */
INLINE size_t each_run(const struct slab *slab, enum slot_state state,
                       void (*visit)(uintptr_t start, uintptr_t end)) {
  uint64_t bits[SLAB_GROUPS_MAX] = {0};
  size_t count = 0;
  if (!private_slab_match(slab, state, bits)) return 0;
  for (size_t from, to = 0; bits_next_run(bits, slab->slots, &from, &to); count += to - from) {
    visit(slot_start(slab, from), slot_start(slab, to));
  }
  return count;
}

size_t quarantine_begin(void) {
  size_t total = 0;
  for (struct slab *slab = NULL; (slab = private_slab_next(slab));) {
    if (slab->depot) continue;
    size_t count = each_run(slab, SLOT_FREED, scan_condemn);
    slab->has_freed = count;
    total += count;
  }
  return total;
}

void quarantine_scan_unit(size_t index) {
  const struct slab *slab = &unit_table()[index];
  if (slab->states && slab_at(slab->start) == slab && slab_is_readable(slab)) {
    each_run(slab, SLOT_LIVE, scan_range);
  }
}

void quarantine_scan_foreign(void) {
  for (const struct slab *slab = NULL; (slab = private_slab_next(slab));) {
    if (!slab_is_readable(slab)) each_run(slab, SLOT_LIVE, foreign_scan);
  }
}

static uintptr_t late_write;

static void check_wiped(uintptr_t start, uintptr_t end) {
  for (const uint64_t *word = (const uint64_t *)start; word < (const uint64_t *)end; word++) {
    if (*word) late_write = (uintptr_t)word + (size_t)__builtin_ctzl(*word) / 8;
    if (late_write) return;
  }
}

/* Plain loops over whole groups, which the compiler turns into vector code. */
static void step_states(struct slab *slab, uint8_t lowest) {
  for (size_t group = 0; group < slab_groups(slab); group++) {
    uint8_t *states = slab->states + group * SLOT_GROUP;
    for (size_t i = 0; i < SLOT_GROUP; i++)
      states[i] -= states[i] >= lowest && states[i] <= SLOT_REACHED;
  }
}

struct quarantine_outcome quarantine_end(bool complete) {
  _Static_assert(SLOT_REACHED - 1 == SLOT_FREED && SLOT_FREED - 1 == SLOT_VACANT, "step_states");
  struct quarantine_outcome outcome = {0};
  for (struct slab *slab = NULL; (slab = private_slab_next(slab));) {
    if (slab->depot || !slab->has_freed) continue;
    scan_acquit(slab->start, slab->start + slab->units * UNIT);
    if (oscar_options.zero && !slab->tainted) {
      each_run(slab, SLOT_FREED, check_wiped);
      each_run(slab, SLOT_REACHED, check_wiped);
    }
    /* The report needs the slot as it was. */
    step_states(slab, complete && !late_write ? SLOT_FREED : SLOT_REACHED);
    size_t kept = private_slab_count(slab, SLOT_FREED);
    outcome.kept_objects += kept;
    outcome.kept_bytes += kept * slab->slot_size;
    slab->dirty = slab->resident = true;
  }
  outcome.late_write = late_write;
  return outcome;
}

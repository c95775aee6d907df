/* Owns the format of the directory, which tells `oscar status` where a process's counters lie. The
 * command reads them from outside, so the process does nothing to publish them.
 *
 * A daemon outlives upgrades of the command, so the directory gives every offset that a reader
 * needs. DIRECTORY_VERSION changes with the structures here and with enum slot_state. */
#ifndef OSCAR_REPORT_DIRECTORY_H
#define OSCAR_REPORT_DIRECTORY_H

#include <oscar/oscar.h>

#include "base/common.h"

/* An ELF note with this owner, and the version as its type, holds the signed 32-bit distance from
 * its own contents to the directory. Unlike a symbol, it can be found in memory alone. */
#define DIRECTORY_NOTE "Oscar"
#define DIRECTORY_VERSION 1

#define STAT_BIT(name) ((uint64_t)1 << offsetof(struct oscar_stats, name) / sizeof(uint64_t))

struct tally {
  uintptr_t first;
  uint64_t stats;
  uint32_t count, stride;
};

/* An address is of a 64-bit variable, unless it says otherwise. */
struct directory {
  char route[8];
  uintptr_t active; /* a bool: this copy of the runtime serves the heap */
  uintptr_t mode, backend;
  uintptr_t tallies, tallies_end;
  /* A list of thread caches. Each has claimed some slots, and has a bit for each that is unused. */
  struct {
    uintptr_t first;
    uint32_t bytes, link, claimed, vacant, vacant_count, vacant_stride;
  } caches;
  /* A table of slabs, of which `span / unit` entries are in use. See map/units.h. */
  struct {
    uintptr_t table, span;
    uint32_t unit, bytes, states, slot_size, units /* 32 bits */, slots /* 16 bits */;
  } slabs;
};

INLINE void stats_add(struct oscar_stats *stats, uint64_t bits, uint64_t value) {
  for (; bits; bits &= bits - 1) {
    size_t index = (size_t)__builtin_ctzl(bits);
    if (index < sizeof *stats / sizeof value) ((uint64_t *)stats)[index] += value;
  }
}

/* An object without a shadow is freed by one store, so its slot's state is the only record. Call
 * this for each slab once `allocations` is complete, between the next two. */
INLINE void stats_add_slab(struct oscar_stats *stats, size_t slot_size, size_t live, size_t freed) {
  stats->live_bytes += live * (slot_size - 1);
  stats->quarantine_bytes += freed * slot_size;
  stats->frees -= min_size(live, stats->frees);
}

INLINE void stats_begin_slabs(struct oscar_stats *stats) {
  stats->frees += stats->allocations - stats->shadowed;
}

INLINE void stats_end_slabs(struct oscar_stats *stats) {
  /* Private views are counted only by their objects. */
  stats->heap_bytes = max_size(stats->heap_bytes, stats->live_bytes + stats->quarantine_bytes);
}

#endif

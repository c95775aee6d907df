/* The table from any address of the private area to its slab: one descriptor for each unit.
 *
 * heap/private_slabs.h writes it under LOCK_PRIVATE_SLABS. A slab's geometry stays fixed while it
 * has a live slot, so free reads it without a lock. Each slot has a state byte, which any thread
 * may store to without an atomic operation. */
#ifndef OSCAR_MAP_UNITS_H
#define OSCAR_MAP_UNITS_H

#include "base/layout.h"
#include "base/list.h"

#define UNIT (16 * KIB)

enum slot_state {
  SLOT_VACANT,
  SLOT_FREED,   /* in the quarantine */
  SLOT_REACHED, /* freed, and this sweep found a pointer to it */
  SLOT_LIVE,
  SLOT_NONE,  /* pads the states to whole groups, with at least one to spare */
  SLOT_BINNED /* of the plain heap, and ready for one thread to hand out */
};

enum { SLOT_GROUP = 64, RECIPROCAL_SHIFT = 40 };

/* Every unit of a slab repeats the fields down to `depot`; the rest count only in its first. */
struct slab {
  _Alignas(CACHE_LINE) uintptr_t start;
  uint8_t *states;     /* NULL in a unit that belongs to no slab */
  uint64_t reciprocal; /* of the slot size; 0 if there is one slot, or none */
  size_t slot_size;
  uint32_t units;
  uint8_t size_class;
  uint8_t depot; /* in the plain heap (heap/plain.h); 0 if freed slots go to the quarantine */
  uint16_t slots;
  union {
    struct slab *next; /* in its class's list of slabs with vacant slots */
    struct link roomy; /* the same, in a depot */
  };
  uint16_t vacant; /* slots, while it is listed or in a depot */
  bool dirty;      /* vacant slots, or a vacant unit, may hold old bytes */
  bool resident;   /* vacant pages have not been returned to the system */
  union {
    struct {
      bool has_freed;      /* valid during a sweep */
      uint8_t idle_sweeps; /* since a thread last took it */
    };
    struct {
      bool kept;     /* among its depot's empty slabs */
      uint8_t group; /* where its depot looks first */
    };
  };
  _Atomic bool tainted; /* the program changed its protection or gave advice for it */
};

_Static_assert(sizeof(struct slab) == CACHE_LINE, "free reads one line");

/* The bytes of the area that have descriptors. */
SHARED_VARIABLE _Atomic size_t units_span;

INLINE struct slab *unit_table(void) {
  return (struct slab *)areas[AREA_UNITS].start;
}

INLINE struct slab *unit_at_offset(size_t offset) {
  return unit_table() + offset / UNIT;
}

/* The first descriptor of the slab that holds `address`, or NULL. */
INLINE struct slab *slab_at(uintptr_t address) {
  size_t offset = address - areas[AREA_PRIVATE].start;
  if (offset >= units_span || !unit_at_offset(offset)->states) return NULL;
  return unit_at_offset(unit_at_offset(offset)->start - areas[AREA_PRIVATE].start);
}

/* Whether a sweep may simply read it: no page is protected, and few can be untouched. */
INLINE bool slab_is_readable(const struct slab *slab) {
  return !slab->tainted && slab->slots > 1;
}

/* Exact while offset times slot size stays below 2^RECIPROCAL_SHIFT. */
INLINE size_t slot_index(const struct slab *slab, uintptr_t address) {
  return (address - slab->start) * slab->reciprocal >> RECIPROCAL_SHIFT;
}

INLINE uintptr_t slot_start(const struct slab *slab, size_t index) {
  return slab->start + index * slab->slot_size;
}

#endif

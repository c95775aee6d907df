/* Owns Oscar's part of the address space: one span at a random base, divided into areas.
 *
 * Nothing is reserved ahead, since that would count toward RLIMIT_AS. Each area is mapped from its
 * start as it grows, and never shrinks. Its owner's lock covers its growth. */
#ifndef OSCAR_BASE_LAYOUT_H
#define OSCAR_BASE_LAYOUT_H

#include "base/common.h"

enum area {
  AREA_CHUNKS,      /* map/chunks.h */
  AREA_SLAB_PLACES, /* heap/shared_slab.h */
  AREA_POOL_TABLE,  /* pool/memory.h */
  AREA_LEDGER,      /* map/ledger.h */
  AREA_HISTORY,     /* report/history.h */
  AREA_META,        /* base/meta.h */
  AREA_UNITS,       /* map/units.h */
  AREA_USED_UNITS,  /* heap/private_slab.h */
  AREA_CONDEMNED,   /* sweep/scan.h */
  AREA_WORK,        /* sweep/scan.h */
  AREA_SIZES,       /* heap/sizes.h */
  AREA_PRIVATE,     /* private slabs */
  /* Their owners map these piece by piece. */
  AREA_CANONICAL, /* shared slabs */
  AREA_POOLS,     /* other allocators' canonical memory */
  AREA_SHADOWS,   /* views and large objects */
  AREA_COUNT
};

#define LAYOUT_BYTES (34 * TIB)

struct area_bounds {
  uintptr_t start;
  size_t capacity, mapped;
};

/* All zero before layout_start. */
SHARED_VARIABLE struct area_bounds areas[AREA_COUNT];

void layout_start(void);

INLINE uintptr_t layout_base(void) {
  return areas[0].start;
}

INLINE bool layout_overlaps(uintptr_t start, size_t bytes) {
  return layout_base() && start < layout_base() + LAYOUT_BYTES &&
         (start >= layout_base() || bytes > layout_base() - start);
}

INLINE bool area_contains(enum area area, uintptr_t address) {
  return address - areas[area].start < areas[area].capacity;
}

/* Makes the first `bytes` of the area usable. New memory is zero. */
MUST_USE bool area_grow(enum area area, size_t bytes);

#endif

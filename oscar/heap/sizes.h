/* Owns the requested sizes of objects without a shadow, which only code from `oscar cc` needs.
 *
 * Nothing is kept until such code arrives. From then on, each granule of a slot that is handed out
 * gets an entry: the distance to the object's end plus one, at most UINT16_MAX, or 0 past the end.
 * An object from before has no entries, and may use its whole slot.
 *
 * An object's entries are written by whoever allocates or resizes it, and read without a lock.
 * Growing the table takes LOCK_PRIVATE_SLABS. */
#ifndef OSCAR_HEAP_SIZES_H
#define OSCAR_HEAP_SIZES_H

#include "base/layout.h"
#include "report/report.h"

#define SIZES_HOP (UINT16_MAX / GRANULE) /* granules that a full entry is sure to span */

SHARED_VARIABLE bool sizes_are_kept;

/* How many granules of the private area have an entry. */
SHARED_VARIABLE _Atomic size_t sizes_granules;

INLINE uint16_t *sizes_table(void) {
  return (uint16_t *)areas[AREA_SIZES].start;
}

/* The distance to the end of the object plus one, by the table alone: 0 or less if that has no
 * answer. Three entries span the biggest slot of a class. */
INLINE int64_t sizes_reach(uintptr_t address) {
  size_t granule = (address - areas[AREA_PRIVATE].start) / GRANULE, granules = sizes_granules;
  for (size_t ahead = 0; ahead <= 2 * SIZES_HOP && granule + ahead < granules; ahead += SIZES_HOP) {
    uint16_t entry = sizes_table()[granule + ahead];
    if (entry == UINT16_MAX) continue;
    return entry ? (int64_t)(ahead * GRANULE + entry - address % GRANULE) : 0;
  }
  return 0;
}

void sizes_start(void);

__attribute__((nonnull, returns_nonnull)) void *sizes_record(void *object, size_t size);

/* For every object that has been allocated or resized, of any kind. Returns it. */
INLINE void *sizes_note(void *object, size_t size) {
  return UNLIKELY(sizes_are_kept) && object ? sizes_record(object, size) : object;
}

/* Returns the pages of the table that serve only this range, which is vacant. */
void sizes_forget(uintptr_t start, size_t bytes);

/* heap_describe, with the size that the program may use. Takes no lock. */
struct object sizes_describe(uintptr_t address);

/* How many bytes to promise the program, of a live object or of one that it might ask for. */
size_t sizes_usable(const void *object);
size_t sizes_good(size_t size, size_t alignment);

#endif

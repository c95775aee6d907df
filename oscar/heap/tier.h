/* Picks the tier for each new object by mode, grade and size, and falls back to the quarantine. */
#ifndef OSCAR_HEAP_TIER_H
#define OSCAR_HEAP_TIER_H

#include "heap/arena.h"
#include "heap/size_class.h"

/* Pass it by pointer: a copy would have to wait for the program's own stores, which miss the TLB.
 */
struct request {
  size_t size;
  size_t alignment; /* a power of two, at least GRANULE */
  bool zeroed;
  uintptr_t site; /* the caller's return address */
  enum family family;
};

/* What to ask of a private slab. */
INLINE size_t tier_slot_size(size_t size, size_t room) {
  return room < CLASS_LIMIT ? (size + room) / 2 : size;
}

/* `room` is the size to which the object is likely to grow. Call it outside any critical section.
 * NULL if nothing can be had. */
void *tier_alloc(const struct request *request, size_t room, enum grade grade);

#endif

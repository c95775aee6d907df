/* The slot sizes of private slabs. A slot is always longer than its object, so that a pointer to
 * the object's end stays inside it. Above the small classes each size is a round number plus a
 * cache line, because programs ask for round numbers. */
#ifndef OSCAR_HEAP_SIZE_CLASS_H
#define OSCAR_HEAP_SIZE_CLASS_H

#include "base/common.h"

#define SMALL_LIMIT ((size_t)512)
#define CLASS_LIMIT (128 * KIB) /* objects below this have a class */

enum {
  STEP_BITS = 4,
  STEPS = 1 << STEP_BITS,
  FIRST_LINE_CLASS = SMALL_LIMIT / GRANULE,            /* steps of a line, to 1 KiB and a line */
  FIRST_STEPPED_CLASS = FIRST_LINE_CLASS + 9,          /* STEPS to each doubling */
  FIRST_POWER_CLASS = FIRST_STEPPED_CLASS + 7 * STEPS, /* from 1 KiB, for big alignments */
  CLASS_COUNT = FIRST_POWER_CLASS + 8,
  SPAN_CLASS = CLASS_COUNT /* one object in a slab of its own */
};

INLINE size_t class_slot_size(size_t size_class) {
  if (size_class < FIRST_LINE_CLASS) return (size_class + 1) * GRANULE;
  if (size_class < FIRST_STEPPED_CLASS)
    return SMALL_LIMIT + (size_class - FIRST_LINE_CLASS + 1) * CACHE_LINE;
  if (size_class >= FIRST_POWER_CLASS) return KIB << (size_class - FIRST_POWER_CLASS);
  size_t step = size_class - FIRST_STEPPED_CLASS;
  return ((STEPS + step % STEPS + 1) * KIB / STEPS << step / STEPS) + CACHE_LINE;
}

INLINE size_t class_of(size_t size, size_t alignment) {
  if (size >= CLASS_LIMIT || alignment >= CLASS_LIMIT) return SPAN_CLASS;
  size_t last = size | (alignment - 1); /* the last byte of the smallest slot that would do */
  if (last < SMALL_LIMIT) return last / GRANULE;
  if (alignment > CACHE_LINE) return FIRST_POWER_CLASS + floor_log2(last / SMALL_LIMIT);
  if (last < KIB + CACHE_LINE) return FIRST_LINE_CLASS + (last - SMALL_LIMIT) / CACHE_LINE;
  size_t round = last - CACHE_LINE, doublings = floor_log2(round / KIB);
  return FIRST_STEPPED_CLASS + doublings * STEPS + (round >> doublings) / (KIB / STEPS) - STEPS;
}

#endif

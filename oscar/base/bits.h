/* Bitmaps in arrays of 64-bit words. Ranges are half-open. The caller does the locking. */
#ifndef OSCAR_BASE_BITS_H
#define OSCAR_BASE_BITS_H

#include "base/common.h"

INLINE bool bits_test(const uint64_t *bits, size_t index) {
  return bits[index / 64] >> (index % 64) & 1;
}

INLINE void bits_assign(uint64_t *bits, size_t from, size_t to, bool value) {
  while (from < to) {
    size_t count = min_size(to - from, 64 - from % 64);
    uint64_t mask = ~0UL >> (64 - count) << (from % 64);
    bits[from / 64] = value ? bits[from / 64] | mask : bits[from / 64] & ~mask;
    from += count;
  }
}

/* The first index in the range whose bit is `value`, or `to`. */
INLINE size_t bits_find(const uint64_t *bits, size_t from, size_t to, bool value) {
  while (from < to) {
    uint64_t word = (value ? bits[from / 64] : ~bits[from / 64]) >> (from % 64);
    if (word) return min_size(from + (size_t)__builtin_ctzl(word), to);
    from = align_down(from, 64) + 64;
  }
  return to;
}

/* The first multiple of `alignment` that starts `count` clear bits within the range, or `to`. */
INLINE size_t bits_find_gap(const uint64_t *bits, size_t from, size_t to, size_t count,
                            size_t alignment) {
  for (;;) {
    from = align_up(bits_find(bits, from, to, false), alignment);
    if (from + count > to) return to;
    size_t end = bits_find(bits, from, from + count, true);
    if (end == from + count) return from;
    from = end;
  }
}

/* Steps [*start, *end) to the next run of set bits below `limit`. Begin with *end at the start. */
INLINE bool bits_next_run(const uint64_t *bits, size_t limit, size_t *start, size_t *end) {
  *start = bits_find(bits, *end, limit, true);
  *end = bits_find(bits, *start, limit, false);
  return *start < limit;
}

#endif

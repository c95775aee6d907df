/* What code from `oscar cc` and the runtime agree on. The plug-in in compiler/ includes it too.
 *
 * Programs outlive releases. Every symbol carries the version, and whoever changes anything here
 * adds a new set of symbols and keeps the old.
 *
 * The *reach* of an address is how many pointers into its object there are from it on, the end
 * pointer included. It may be understated: a test that fails goes to the runtime, which decides. */
#ifndef OSCAR_FAULT_BOUNDS_ABI_H
#define OSCAR_FAULT_BOUNDS_ABI_H

#include <stdint.h>

#define BOUNDS_PREFIX "oscar_bounds1_"
#define BOUNDS_SYMBOL(name) oscar_bounds1_##name

/* The reach of an address that is not in the heap. */
#define BOUNDS_ENDLESS ((int64_t)1 << 62)

enum { BOUNDS_GRANULE_BITS = 4, BOUNDS_ENTRY_MAX = UINT16_MAX };

/* Each executable and shared library has one. While it is all zero, every check passes. */
struct bounds_module {
  uintptr_t first_granule;
  uintptr_t granules;    /* that have an entry; the runtime raises it whenever it is asked */
  const uint16_t *table; /* the reach of each granule's first byte, at most BOUNDS_ENTRY_MAX */
  uintptr_t heap_start, heap_bytes;
};

/* What a function of libc is about to do with its strings `a` and `b`, for at most `limit`
 * characters. */
enum bounds_text {
  BOUNDS_SCAN,    /* reads a */
  BOUNDS_COPY,    /* writes b over a */
  BOUNDS_APPEND,  /* writes b after a */
  BOUNDS_COMPARE, /* reads both as far as they are alike */
  BOUNDS_COMPARE_CASELESS,
  /* These come after the call. It has read a as far as its result b, or else all of it. */
  BOUNDS_SEARCHED_STRING,
  BOUNDS_SEARCHED_MEMORY,
  BOUNDS_WIDE = 8 /* added to any of them: the characters are wchar_t */
};

#endif

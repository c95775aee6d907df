/* A program linked to jemalloc has one heap, and it is Oscar's. */
#include <jemalloc/jemalloc.h>
#include <stdlib.h>
#include <string.h>

#include "support/memory.h"

SCENARIO(dallocx) {
  char *object = mallocx(48, 0);
  dallocx(object, 0);
  die_reading(object, 8);
}

SCENARIO(sdallocx) {
  char *object = filled(48, 'x');
  sdallocx(object, 48, 0);
  die_reading(object, 8);
}

SCENARIO(free_of_mallocx) {
  char *object = mallocx(48, MALLOCX_TCACHE_NONE);
  free(object);
  die_reading(object, 8);
}

SCENARIO(rallocx) {
  char *object = mallocx(48, 0);
  CHECK(rallocx(object, MIB, 0) != NULL);
  die_reading(object, 8);
}

static void check_extended_calls(size_t size, size_t alignment) {
  const int flags = MALLOCX_ALIGN(alignment) | MALLOCX_ZERO;
  churn(size, 4);
  char *object = mallocx(size, flags);
  CHECK(protection_of(object) != OSCAR_NOT_LIVE && (uintptr_t)object % alignment == 0);
  const size_t usable = sallocx(object, 0);
  CHECK_LE(size, nallocx(size, flags));
  CHECK_EQ(nallocx(size, flags), usable);
  CHECK_EQ(malloc_usable_size(object), usable);
  CHECK(holds(object, usable, 0));
  memset(object, 'j', usable);

  /* xallocx never moves, and returns the size that it reached. */
  const size_t reached = xallocx(object, usable + 1, 0, flags);
  CHECK_EQ(reached, sallocx(object, 0));
  CHECK_LE(usable, reached);

  object = rallocx(object, 3 * reached, flags);
  CHECK(object != NULL && (uintptr_t)object % alignment == 0);
  CHECK(holds(object, usable, 'j') && holds(object + usable, 3 * reached - usable, 0));
  sdallocx(object, 3 * reached, flags);
  CHECK_EQ(protection_of(object), OSCAR_NOT_LIVE);
}

SCENARIO(extended_calls) {
  for (size_t size = 1; size < 2 * MIB; size = 3 * size + 1) {
    for (size_t alignment = 8; alignment <= 4 * PAGE; alignment *= 2) {
      check_extended_calls(size, alignment);
    }
  }
  const volatile size_t huge = SIZE_MAX - PAGE;
  CHECK(mallocx(huge, 0) == NULL);
  CHECK_EQ(nallocx(huge, 0), 0);
}

/* A pointer to the start of a freed object reaches all of it, so no part may be recycled. */
#include <stdlib.h>

#include "support/memory.h"

/* With shadow_range=64M. */
SCENARIO(large_object_is_held_whole) {
  const size_t size = 8 * MIB;
  char *volatile old = malloc(size);
  CHECK(old != NULL);
  free(old);
  for (size_t total = 0; total < 512 * MIB; total += LARGE) {
    char *object = malloc(LARGE);
    CHECK(object != NULL);
    CHECK((uintptr_t)object - (uintptr_t)old >= size);
    free(object);
  }
  CHECK_LE(1, stats().recycled);
}

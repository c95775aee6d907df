/* require=trap: no object goes without a shadow, and no free without revoking. */
#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "support/memory.h"

enum { OBJECTS_MAX = 200000 };

static char *held[OBJECTS_MAX];

static size_t exhaust(size_t size) {
  size_t count = 0;
  for (; (held[count] = malloc(size)) != NULL; count++) {
    CHECK(count + 1 < OBJECTS_MAX && protection_of(held[count]) == OSCAR_SHADOWED);
  }
  CHECK(errno == ENOMEM && count > 0 && stats().fallbacks == 0);
  return count;
}

SCENARIO(range_used_up) {
  exhaust(next_number());
  free(held[0]);
  die_reading(held[0], 0);
}

SCENARIO(recovers) {
  set_limit(RLIMIT_AS, 256 * MIB);
  const size_t count = exhaust(48);
  for (size_t i = 0; i < count; i++) {
    free(held[i]);
  }
  CHECK_EQ(protection_of(filled(48, 'n')), OSCAR_SHADOWED);
}

SCENARIO(over_rss_limit) {
  char *small = filled(48, 's');
  filled(64 * MIB, 'b');
  while (malloc(48) != NULL) {
    CHECK(stats().fallbacks == 0 && stats().allocations < OBJECTS_MAX);
  }
  CHECK_EQ(errno, ENOMEM);
  CHECK(realloc(small, 20000) == NULL && holds(small, 48, 's'));
}

SCENARIO(cannot_revoke) {
  if (mapping_limit() > OBJECTS_MAX) {
    skip("vm.max_map_count has been raised");
  }
  const size_t count = mapping_limit();
  char **objects = population(count, 48);
  for (size_t i = 0; i < count; i += 2) {
    free(objects[i]);
    CHECK(!readable(objects[i]));
  }
}

/* When shadows run out, objects go to the quarantine. Run these with a small shadow_range. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/memory.h"

enum { MORE_THAN_FIT = 40000 };

static char **exhaust_shadows(void) {
  char **objects = population(MORE_THAN_FIT, 48);
  CHECK_EQ(protection_of(objects[0]), OSCAR_SHADOWED);
  CHECK_EQ(protection_of(objects[MORE_THAN_FIT - 1]), OSCAR_QUARANTINED);
  return objects;
}

SCENARIO(falls_back) {
  char **objects = exhaust_shadows();
  const struct oscar_stats now = stats();
  CHECK_LE(MORE_THAN_FIT - 64 * MIB / PAGE, now.fallbacks);
  CHECK_EQ(now.shadowed + now.fallbacks, now.allocations);
  check_protected(48, 300000);
  check_protected(LARGE, 300);
  char *first = objects[0];
  retire(objects, MORE_THAN_FIT, 48);
  die_reading(first, 0);
}

SCENARIO(stderr_reused) {
  CHECK_EQ(close(STDERR_FILENO), 0);
  CHECK_EQ(memfd_create("data", 0), STDERR_FILENO);
  exhaust_shadows();
  CHECK_EQ(lseek(STDERR_FILENO, 0, SEEK_END), 0);
}

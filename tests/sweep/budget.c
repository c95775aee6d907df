/* trap_budget: a quiet program has every object trapped, and a busy one a sample. */
#include <stdlib.h>

#include "support/memory.h"
#include "support/tasks.h"

SCENARIO(quiet_program) {
  for (int i = 0; i < 100; i++) {
    sleep_ms(3);
    char *object = filled(48, 'q');
    CHECK_EQ(protection_of(object), OSCAR_SHADOWED);
    free(object);
    CHECK(!readable(object));
  }
  die_reading(dangling(48, 'q'), 8);
}

static bool free_trapped(void *object) {
  CHECK(object != NULL);
  const bool trapped = protection_of(object) == OSCAR_SHADOWED;
  free(object);
  CHECK(!trapped || !readable(object));
  return trapped;
}

SCENARIO(busy_program) {
  enum { RARE = 10000, COMMON_PER_RARE = 1000 };
  size_t common = 0;
  size_t rare = 0;
  for (int i = 0; i < RARE; i++) {
    for (int j = 0; j < COMMON_PER_RARE; j++) {
      common += free_trapped(malloc(48));
    }
    rare += free_trapped(malloc(48));
  }
  say("trapped: %zu common, %zu rare\n", common, rare);
  CHECK_LE(1, common);
  CHECK_LE(common, RARE * COMMON_PER_RARE / 20);
  CHECK_LE(3 * common, rare * COMMON_PER_RARE); /* a uniform sample would make the shares equal */
}

SCENARIO(no_budget) {
  sleep_ms(20);
  CHECK(!free_trapped(malloc(48)));
}

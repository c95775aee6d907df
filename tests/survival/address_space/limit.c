/* What a program can do under RLIMIT_AS, and what it passes on. */
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/memory.h"

/* The shadows of the array alone exceed the limit. The first sh is forked, and the second not. */
SCENARIO(limit_set_by_shell) {
  execlp("bash", "bash", "-ec",
         "for ((i = 0; i < 3000; i++)); do array[i]=$i; done; ulimit -v 60000;"
         "check='set -- $(ulimit -Sv) $(ulimit -Hv); echo $*; test \"$*\" = \"60000 60000\"';"
         "sh -c \"$check\"; exec sh -c \"$check\"",
         NULL);
  fail("execlp", __FILE__, __LINE__);
}

SCENARIO(realloc_needs_only_the_difference) {
  set_limit(RLIMIT_AS, GIB);
  char *object = malloc(600 * MIB);
  CHECK(object != NULL);
  object[600 * MIB - 1] = 'r';
  object = realloc(object, 700 * MIB);
  CHECK(object != NULL);
  CHECK_EQ(object[600 * MIB - 1], 'r');
  free(object);
}

/* Views that are still in use have dead shadows, which no sweep can win back. */
SCENARIO(fallback_does_not_keep_sweeping) {
  static const size_t sizes[] = {500, 2000, 8000, 30000};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    churn(sizes[i], 40000 / (sizes[i] / PAGE + 1)); /* until its views are as wide as they get */
    for (int j = 0; j < 1000 && (uintptr_t)dangling(sizes[i], 'x') / PAGE % 512 < 480; j++) {
    }
  }
  set_limit(RLIMIT_AS, 512 * MIB);
  while (stats().fallbacks == 0) {
    population(20, 16);
  }
  const uint64_t before = stats().sweeps;
  population(2000, 16);
  CHECK_LE(stats().sweeps - before, 5);
}

/* In a sandbox, programs keep running and stay protected. */
#include <stdlib.h>

#include "sandbox/filters.h"
#include "support/memory.h"
#include "support/tasks.h"

/* SANDBOX SUBJECT SCENARIO...: Oscar starts inside a filter that it never saw. */
SCENARIO(inherited) {
  NEXT_ROW(sandboxes)->enter();
  exec_rest();
}

static void use_heap(void) {
  for (size_t size = 24; size <= MIB; size *= 6) {
    const size_t count = 8 * MIB / (size + 400);
    retire(population(count, size), count, size);
    check_protected(size, count);
    char *object = realloc(filled(size, 'r'), 20 * size);
    CHECK(object != NULL && holds(object, size, 'r'));
    free(object);
  }
}

SCENARIO(keeps_running) {
  char **early = population(3000, 48);
  NEXT_ROW(sandboxes)->enter();
  use_heap();
  retire(early, 3000, 48);
  churn(4000, 50000);
  CHECK_LE(stats().heap_bytes, 64 * MIB);
  CHECK_EQ(sweep(), 0);
}

static void check_heap(void) {
  check_protected(48, 100);
}

SCENARIO(threads_and_forks) {
  char **early = population(3000, 48);
  NEXT_ROW(sandboxes)->enter();
  start_background(allocate_some);
  for (int i = 0; i < 5; i++) {
    in_child(check_heap);
    CHECK_EQ(sweep(), 0);
  }
  stop_background();
  retire(early, 3000, 48);
}

SCENARIO(older_object_traps) {
  char *object = filled(next_number(), 'x');
  NEXT_ROW(sandboxes)->enter();
  free(object);
  settle();
  die_reading(object, 8);
}

SCENARIO(newer_object_traps) {
  const size_t size = next_number();
  NEXT_ROW(sandboxes)->enter();
  churn(size, 5000);
  char *object = dangling(size, 'x');
  settle();
  die_reading(object, 8);
}

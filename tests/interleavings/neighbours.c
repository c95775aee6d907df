/* Looking an address up is safe, whatever happens to an object that the caller does not own. A
 * signal handler stands in for another thread, as it lands inside a lookup far more often. */
#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

#include "support/memory.h"
#include "support/tasks.h"

enum { STEPS = 3000, SIZE = 100000 };

static void (*check_read)(uintptr_t base, uintptr_t address, size_t bytes);
static void (*change)(void);
static char *objects[2 * STEPS + 2];
static char *_Atomic base;
static _Atomic size_t steps;

static void on_alarm(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  if (steps < STEPS) {
    change();
    steps++;
  }
}

static void look_during(void (*look)(void), void (*step)(void)) {
  change = step;
  handle(SIGALRM, on_alarm, 0);
  alarm_every(200);
  while (steps < STEPS) {
    look();
  }
  alarm_every(0);
}

static void read_spare_byte(void) {
  const uintptr_t start = (uintptr_t)base;
  check_read(start, start + PAGE - 1, 1);
}

static void free_object_before(void) {
  free(objects[2 * steps]);
  base = objects[(2 * steps + 3) % COUNT(objects)];
}

/* It makes the calls of a library from `oscar cc` that is loaded after these sizes were promised.
 */
SCENARIO(shadow_is_freed) {
  for (size_t i = 0; i < COUNT(objects); i++) {
    objects[i] = valloc(100);
    CHECK_EQ(malloc_usable_size(objects[i]), PAGE);
  }
  static uintptr_t module[16];
  bool (*attach)(void *) = (bool (*)(void *))dlsym(RTLD_DEFAULT, "oscar_bounds1_attach");
  check_read = (__typeof__(check_read))dlsym(RTLD_DEFAULT, "oscar_bounds1_read");
  CHECK(attach != NULL && check_read != NULL && attach(module));
  base = objects[1];
  look_during(read_spare_byte, free_object_before);
}

static void ask_protection(void) {
  CHECK(protection_of(base) != OSCAR_SHADOWED);
}

static void make_or_break_slab(void) {
  free(objects[0]);
  objects[0] = steps % 2 ? malloc(SIZE) : NULL;
  base = objects[0] ? objects[0] : base;
  malloc_trim(0);
}

SCENARIO(slab_is_broken_up) {
  look_during(ask_protection, make_or_break_slab);
}

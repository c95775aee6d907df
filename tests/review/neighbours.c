/* A bounds check of a right access passes, whatever happens to the object next door meanwhile.
 * These make the calls that code from `oscar cc` would. A signal handler stands in for another
 * thread, as it lands inside a check far more often. */
#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

#include "support/memory.h"
#include "support/tasks.h"

enum { STEPS = 3000, SIZE = 100000 };

static void (*check_read)(uintptr_t base, uintptr_t address, size_t bytes);
static char *objects[2 * STEPS + 2];
static char *_Atomic base;
static _Atomic size_t steps;

static void attach(void) {
  static uintptr_t module[5];
  bool (*call)(void *) = (bool (*)(void *))dlsym(RTLD_DEFAULT, "oscar_bounds1_attach");
  check_read = (__typeof__(check_read))dlsym(RTLD_DEFAULT, "oscar_bounds1_read");
  CHECK(call != NULL && check_read != NULL && call(module));
}

static void (*change)(void);

static void on_alarm(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  if (steps < STEPS) {
    change();
    steps++;
  }
}

static void read_during(void (*step)(void), size_t back) {
  change = step;
  handle(SIGALRM, on_alarm, 0);
  alarm_every(200);
  while (steps < STEPS) {
    const uintptr_t from = (uintptr_t)base;
    check_read(from, from - back, 1);
  }
  alarm_every(0);
}

static void free_next_object(void) {
  free(objects[2 * steps + 1]);
  base = objects[2 * steps + 2] + PAGE;
}

/* Objects from before the checked code have no spare byte, so the end of one starts the next. */
SCENARIO(shadow_is_freed) {
  for (size_t i = 0; i < COUNT(objects); i++) {
    objects[i] = valloc(PAGE);
    CHECK_EQ(malloc_usable_size(objects[i]), PAGE);
  }
  attach();
  base = objects[0] + PAGE;
  read_during(free_next_object, 1);
}

static void make_or_break_slab(void) {
  for (size_t i = 0; i < 2; i++) {
    free(objects[i]);
    objects[i] = steps % 2 ? malloc(SIZE) : NULL;
  }
  malloc_trim(0);
}

/* Two objects of this size fill a slab. */
SCENARIO(slab_is_broken_up) {
  attach();
  malloc_trim(0); /* so that the slab comes back in the same place */
  for (size_t i = 0; i < 4; i++) {
    objects[i] = filled(SIZE, 'x');
  }
  base = objects[2];
  CHECK((uintptr_t)base % PAGE == 0 && (size_t)(base - objects[1]) < 2 * (size_t)SIZE);
  read_during(make_or_break_slab, 0);
}

/* Objects from several sites, for test_suppressions.py to name. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "support/memory.h"
#include "support/tasks.h"

/* The checks keep the calls from becoming jumps. */
static NOINLINE void *legacy_make(size_t size) {
  void *object = malloc(size);
  CHECK(object != NULL);
  return object;
}

static NOINLINE void *modern_make(size_t size) {
  void *object = calloc(1, size);
  CHECK(object != NULL);
  return object;
}

static NOINLINE void *legacy_grow(void *object, size_t size) {
  object = realloc(object, size);
  CHECK(object != NULL);
  return object;
}

static void use_after_free(void *(*make)(size_t), size_t size) {
  char *object = memset(make(size), 'o', size);
  free(object);
  CHECK_EQ(*(volatile char *)object, 'o');
  for (int round = 0; round < 3; round++) {
    for (size_t i = 0; i < 4 * MIB / (size + KIB); i++) {
      char *later = memset(make(size), 'n', size);
      CHECK(later + size <= object || object + size <= later);
      free(later);
    }
    CHECK_EQ(sweep(), 0);
  }
  CHECK(holds(object, size, 'o'));
  CHECK_EQ(stats().fallbacks, 0);
  say("intact\n");
}

SCENARIO(legacy) {
  use_after_free(legacy_make, next_number());
}

SCENARIO(legacy_then_other) {
  use_after_free(legacy_make, 48);
  use_after_free(modern_make, 48);
}

SCENARIO(legacy_in_jail) {
  enter_jail();
  use_after_free(legacy_make, 48);
}

static void *make_and_grow(size_t size) {
  return legacy_grow(filled(size / 64, 0), size);
}

SCENARIO(grown) {
  use_after_free(make_and_grow, next_number());
}

SCENARIO(legacy_twice) {
  void *object = legacy_make(48);
  free(object);
  free(object);
}

SCENARIO(legacy_is_released) {
  for (int i = 0; i < 100000; i++) {
    free(legacy_make(1000));
  }
  CHECK_LE(stats().heap_bytes, 16 * MIB);
}

/* The second plug-in gets the addresses of the first. */
SCENARIO(plugins) {
  for (int i = 0; i < 2; i++) {
    void *plugin = dlopen(next_word(), RTLD_NOW);
    CHECK(plugin != NULL);
    use_after_free(dlsym(plugin, "plugin_make"), 48);
    CHECK_EQ(dlclose(plugin), 0);
  }
}

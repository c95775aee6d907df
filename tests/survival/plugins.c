/* Code that binds libc's own malloc and free, past a preloaded library. */
#include <stdlib.h>
#include <string.h>

#include "support/memory.h"
#include "support/plugin.h"

/* Trades objects both ways, then uses one that the other side has freed. */
static void trade_with(const struct plugin *other) {
  for (size_t size = 8; size <= 4 * MIB; size *= 4) {
    char *theirs = other->allocate(size);
    CHECK(protection_of(theirs) != OSCAR_NOT_LIVE);
    free(memset(theirs, 't', size));
    char *ours = other->resize(filled(size, 'o'), 3 * size);
    CHECK(ours != NULL && holds(ours, size, 'o'));
    other->release(ours);
  }
  char *object = filled(next_number(), 'x');
  other->release(object);
  settle();
  die_reading(object, 8);
}

SCENARIO(deepbind) {
  trade_with(plugin_of(dlopen(PLUGIN, RTLD_NOW | RTLD_DEEPBIND)));
}

SCENARIO(lazy_deepbind) {
  trade_with(plugin_of(dlopen(PLUGIN, RTLD_LAZY | RTLD_DEEPBIND)));
}

/* As Python's ctypes.CDLL("libc.so.6").free does. */
SCENARIO(libc_handle) {
  void *libc = dlopen("libc.so.6", RTLD_NOW);
  CHECK(libc != NULL);
  const struct plugin functions = {.allocate = dlsym(libc, "malloc"),
                                   .resize = dlsym(libc, "realloc"),
                                   .release = dlsym(libc, "free")};
  trade_with(&functions);
}

/* The library at the path PLUGIN exports one of these, as `plugin`. */
#ifndef OSCAR_TESTS_SUPPORT_PLUGIN_H
#define OSCAR_TESTS_SUPPORT_PLUGIN_H

#include <dlfcn.h>

#include "support/subject.h"

struct plugin {
  void *volatile *(*global_cell)(void);
  void *volatile *(*thread_cell)(void); /* in dynamic TLS */
  void *(*allocate)(size_t size);
  void *(*resize)(void *object, size_t size);
  void (*release)(void *object);
};

static inline const struct plugin *plugin_of(void *library) {
  CHECK(library != NULL);
  const struct plugin *found = dlsym(library, "plugin");
  CHECK(found != NULL);
  return found;
}

#endif

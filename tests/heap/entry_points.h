/* Every way in C to get an object, and to give one back. */
#ifndef OSCAR_TESTS_HEAP_ENTRY_POINTS_H
#define OSCAR_TESTS_HEAP_ENTRY_POINTS_H

#include <stddef.h>

struct allocator {
  const char *name;
  void *(*allocate)(size_t size);
  size_t alignment;
};

struct releaser {
  const char *name;
  void (*release)(void *object, size_t size);
};

extern const struct allocator allocators[11];
extern const struct releaser releasers[7];

#endif

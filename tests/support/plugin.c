/* A library for subjects to dlopen. */
#include "support/plugin.h"

#include <stdlib.h>

static void *volatile global;
static __thread void *volatile per_thread;

static void *volatile *global_cell(void) {
  return &global;
}

static void *volatile *thread_cell(void) {
  return &per_thread;
}

static void *allocate(size_t size) {
  return malloc(size);
}

static void *resize(void *object, size_t size) {
  return realloc(object, size);
}

static void release(void *object) {
  free(object);
}

const struct plugin plugin = {global_cell, thread_cell, allocate, resize, release};

#include "heap/entry_points.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "support/memory.h"

/* For functions that this libc's headers don't declare. */
static void *function(const char *name) {
  void *found = dlsym(RTLD_DEFAULT, name);
  CHECK(found != NULL);
  return found;
}

static void *by_calloc(size_t size) {
  void *object = calloc(1, size);
  CHECK(object != NULL && holds(object, size, 0));
  return object;
}

static void *by_realloc(size_t size) {
  return realloc(NULL, size);
}

static void *by_reallocarray(size_t size) {
  return reallocarray(NULL, size, 1);
}

static void *by_memalign(size_t size) {
  return memalign(64, size);
}

static void *by_posix_memalign(size_t size) {
  void *object = NULL;
  CHECK_EQ(posix_memalign(&object, 256, size), 0);
  return object;
}

static void *by_aligned_alloc(size_t size) {
  return aligned_alloc(16, size);
}

static void *by_strdup(size_t size) {
  char *text = filled(size, 't');
  text[size - 1] = '\0';
  char *copy = strdup(text);
  free(text);
  return copy;
}

static void *by_libc_malloc(size_t size) {
  return ((void *(*)(size_t))function("__libc_malloc"))(size);
}

const struct allocator allocators[] = {
    {"malloc", malloc, 16},
    {"calloc", by_calloc, 16},
    {"realloc", by_realloc, 16},
    {"reallocarray", by_reallocarray, 16},
    {"memalign", by_memalign, 64},
    {"posix_memalign", by_posix_memalign, 256},
    {"aligned_alloc", by_aligned_alloc, 16},
    {"valloc", valloc, PAGE},
    {"pvalloc", pvalloc, PAGE},
    {"strdup", by_strdup, 16},
    {"__libc_malloc", by_libc_malloc, 16},
};

static void with_free(void *object, UNUSED size_t size) {
  free(object);
}

static void with_realloc(void *object, UNUSED size_t size) {
  CHECK(realloc(object, 0) == NULL);
}

static void with_reallocarray(void *object, size_t size) {
  CHECK(reallocarray(object, 0, size) == NULL);
}

static void with_free_sized(void *object, size_t size) {
  ((void (*)(void *, size_t))function("free_sized"))(object, size);
}

static void with_free_aligned_sized(void *object, size_t size) {
  ((void (*)(void *, size_t, size_t))function("free_aligned_sized"))(object, 16, size);
}

static void with_libc_free(void *object, UNUSED size_t size) {
  ((void (*)(void *))function("__libc_free"))(object);
}

/* Old binaries still bind this version. */
static void with_cfree(void *object, UNUSED size_t size) {
  void (*cfree)(void *) = dlvsym(RTLD_DEFAULT, "cfree", "GLIBC_2.2.5");
  CHECK(cfree != NULL);
  cfree(object);
}

const struct releaser releasers[] = {
    {"free", with_free},
    {"realloc", with_realloc},
    {"reallocarray", with_reallocarray},
    {"free_sized", with_free_sized},
    {"free_aligned_sized", with_free_aligned_sized},
    {"__libc_free", with_libc_free},
    {"cfree", with_cfree},
};

/* The malloc family, with glibc's conventions. */
#include <malloc.h>
#include <stdlib.h>

#include "heap/sizes.h"
#include "preload/entry.h"

static void *no_memory(void) {
  errno = ENOMEM;
  return NULL;
}

NOINLINE void *entry_alloc_slowly(size_t size, size_t alignment, bool zeroed, uintptr_t site) {
  if (UNLIKELY(sizes_are_kept) && alignment == GRANULE) {
    void *small = cache_try_below(SMALL_LIMIT, size, zeroed);
    if (small) return sizes_record(small, size);
  }
  void *object = heap_alloc(
      &(struct request){size, max_size(alignment, GRANULE), zeroed, site, FAMILY_MALLOC});
  return object ? object : no_memory();
}

EXPORT void *malloc(size_t size) {
  return entry_alloc(size, false);
}

EXPORT void free(void *object) {
  entry_free(object);
}

EXPORT void *calloc(size_t count, size_t size) {
  return __builtin_mul_overflow(count, size, &size) ? no_memory() : entry_alloc(size, true);
}

EXPORT void *realloc(void *object, size_t size) {
  if (!object) return entry_alloc(size, false);
  if (!size) {
    entry_free(object);
    return NULL;
  }
  void *resized =
      heap_realloc(object, &(struct request){size, GRANULE, false, CALLER, FAMILY_MALLOC});
  return resized ? resized : no_memory();
}

/* Like glibc's, this rounds a bad alignment up. */
EXPORT void *memalign(size_t alignment, size_t size) {
  if (alignment <= GRANULE) return entry_alloc(size, false);
  if (alignment > SIZE_MAX / 2 + 1) {
    errno = EINVAL;
    return NULL;
  }
  return entry_alloc_slowly(size, (size_t)2 << floor_log2(alignment - 1), false, CALLER);
}

EXPORT int posix_memalign(void **result, size_t alignment, size_t size) {
  if (!is_power_of_two(alignment) || alignment < sizeof(void *)) return EINVAL;
  void *object = entry_alloc_slowly(size, alignment, false, CALLER);
  if (!object) return ENOMEM;
  *result = object;
  return 0;
}

EXPORT void *valloc(size_t size) {
  return entry_alloc_slowly(size, PAGE, false, CALLER);
}

EXPORT void *pvalloc(size_t size) {
  if (size > SIZE_MAX - PAGE) return no_memory();
  return entry_alloc_slowly(align_up(size, PAGE), PAGE, false, CALLER);
}

EXPORT size_t malloc_usable_size(void *object) {
  const struct slab *unit;
  if (cache_live_slot(object, &unit) && !sizes_are_kept) return unit->slot_size - 1;
  /* Like glibc's, this answers 0 for a freed object. */
  struct object found = heap_describe((uintptr_t)object);
  return found.state == OBJECT_LIVE && found.start == (uintptr_t)object ? sizes_usable(object) : 0;
}

ALIAS(aligned_alloc, memalign);
ALIAS(free_sized, free);
ALIAS(free_aligned_sized, free);
ALIAS(__libc_malloc, malloc);
ALIAS(__libc_free, free);
ALIAS(__libc_calloc, calloc);
ALIAS(__libc_realloc, realloc);
ALIAS(__libc_memalign, memalign);
ALIAS(__libc_valloc, valloc);
ALIAS(__libc_pvalloc, pvalloc);
#ifndef OSCAR_IN_LIBC
ALIAS(cfree, free);
#endif

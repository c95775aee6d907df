/* The allocation and the free that every exported family inlines. */
#ifndef OSCAR_PRELOAD_ENTRY_H
#define OSCAR_PRELOAD_ENTRY_H

#include "heap/cache.h"
#include "heap/heap.h"
#include "preload/route.h"

/* Sets errno to ENOMEM if it returns NULL. */
void *entry_alloc_slowly(size_t size, size_t alignment, bool zeroed, uintptr_t site);

INLINE void *entry_alloc(size_t size, bool zeroed) {
  void *object = cache_try_alloc(size, zeroed);
  return LIKELY(object) ? object : entry_alloc_slowly(size, GRANULE, zeroed, CALLER);
}

INLINE void entry_free(void *object) {
  if (UNLIKELY(!cache_try_free(object)) && object) heap_free(object, CALLER);
}

#endif

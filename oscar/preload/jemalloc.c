/* jemalloc's extended calls, so that a program linked to it has one heap. */
#include <string.h>

#include "heap/isolation.h"
#include "heap/sizes.h"
#include "preload/entry.h"

enum { LOG_ALIGNMENT_MASK = 0x3f, ZERO_FLAG = 0x40 };

/* The other flags name arenas and thread caches, which mean nothing here. */
static struct request request_for(size_t size, int flags, uintptr_t site) {
  size_t alignment = (size_t)1 << (flags & LOG_ALIGNMENT_MASK);
  return (struct request){size, max_size(alignment, GRANULE), flags & ZERO_FLAG, site,
                          FAMILY_MALLOC};
}

static size_t clear_growth(void *object, size_t old_usable, int flags) {
  size_t usable = sizes_usable(object);
  if (flags & ZERO_FLAG && usable > old_usable) {
    isolation_set_open(true);
    memset((char *)object + old_usable, 0, usable - old_usable);
    isolation_set_open(local.block_depth);
  }
  return usable;
}

EXPORT void *mallocx(size_t size, int flags) {
  void *object = flags & LOG_ALIGNMENT_MASK ? NULL : cache_try_alloc(size, flags & ZERO_FLAG);
  if (object) return object;
  struct request request = request_for(size, flags, CALLER);
  return heap_alloc(&request);
}

EXPORT void *rallocx(void *object, size_t size, int flags) {
  size_t old_usable = sizes_usable(object);
  struct request request = request_for(size, flags & ~ZERO_FLAG, CALLER);
  void *resized = heap_realloc(object, &request);
  if (resized) clear_growth(resized, min_size(old_usable, size), flags);
  return resized;
}

EXPORT size_t xallocx(void *object, size_t size, size_t extra, int flags) {
  size_t old_usable = sizes_usable(object);
  if (!extra || extra > SIZE_MAX - size || !heap_resize_in_place(object, size + extra)) {
    if (!extra || size > old_usable) heap_resize_in_place(object, size);
  }
  return clear_growth(object, old_usable, flags);
}

EXPORT size_t sallocx(const void *object, int flags) {
  (void)flags;
  return sizes_usable(object);
}

EXPORT void dallocx(void *object) {
  entry_free(object);
}
ALIAS(sdallocx, dallocx);

EXPORT size_t nallocx(size_t size, int flags) {
  struct request request = request_for(size, flags, 0);
  if (size >= LAYOUT_BYTES || request.alignment >= LAYOUT_BYTES) return 0;
  return sizes_good(size, request.alignment);
}

/* The calls of <oscar/pool.h>. */
#include <oscar/pool.h>

#include "pool/pool.h"
#include "preload/route.h"

static void *or_no_memory(uintptr_t address) {
  if (!address) errno = ENOMEM;
  return (void *)address;
}

EXPORT void *oscar_pool_map(size_t size) {
  if (!size) return errno = EINVAL, NULL;
  return or_no_memory(size <= OSCAR_POOL_SIZE_MAX ? pool_map(size) : 0);
}

EXPORT void oscar_pool_unmap(void *pool) {
  if (pool) pool_unmap((uintptr_t)pool);
}

EXPORT void *oscar_shadow(void *canonical, size_t size) {
  return or_no_memory(pool_shadow((uintptr_t)canonical, size, CALLER));
}

EXPORT void *oscar_unshadow(void *shadow) {
  return or_no_memory(pool_unshadow((uintptr_t)shadow, CALLER));
}

EXPORT int oscar_unshadow_range(void *canonical, size_t size) {
  return (int)libc_result(pool_unshadow_range((uintptr_t)canonical, size, CALLER) ? 0 : -ENOMEM);
}

EXPORT void *oscar_canonical(const void *shadow) {
  return (void *)pool_canonical((uintptr_t)shadow);
}

EXPORT void *oscar_shadow_of(const void *canonical) {
  return (void *)pool_shadow_of((uintptr_t)canonical);
}

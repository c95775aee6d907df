/* Preloaded, this makes some of the pool calls fail as they do when mappings run out. */
#include <dlfcn.h>
#include <errno.h>
#include <oscar/pool.h>
#include <stdatomic.h>
#include <stdbool.h>

#define REAL(call) ((__typeof__(call) *)dlsym(RTLD_NEXT, #call))

/* Two failures in a row, so that a first retry fails too. */
static bool fails(atomic_uint *calls, unsigned period) {
  if ((*calls)++ % period >= 2) return false;
  errno = ENOMEM;
  return true;
}

void *oscar_shadow(void *canonical, size_t size) {
  static atomic_uint calls;
  return fails(&calls, 101) ? NULL : REAL(oscar_shadow)(canonical, size);
}

void *oscar_unshadow(void *shadow) {
  static atomic_uint calls;
  return fails(&calls, 7) ? NULL : REAL(oscar_unshadow)(shadow);
}

int oscar_unshadow_range(void *canonical, size_t size) {
  static atomic_uint calls;
  return fails(&calls, 3) ? -1 : REAL(oscar_unshadow_range)(canonical, size);
}

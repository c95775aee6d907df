/* What differs between the two ways of getting Oscar into a process. route_preload.c implements
 * this for liboscar.so, and route_libc.c for the patched glibc. */
#ifndef OSCAR_PRELOAD_ROUTE_H
#define OSCAR_PRELOAD_ROUTE_H

#include <errno.h>

#include "base/os.h"

/* False in the patched glibc while liboscar.so serves the heap. Its interposers then stand aside.
 */
bool route_is_active(void);

/* Another library's interposer for `name`, which should still see the call; or NULL. */
void *route_next_interposer(const char *name, void *_Atomic *cache);

/* For both: everything after the heap, and the line of statistics. */
void runtime_start(void);
void runtime_exit(const char *route);

/* Turns the kernel's result into libc's. */
INLINE long libc_result(long result) {
  if (!os_failed(result)) return result;
  errno = (int)-result;
  return -1;
}

/* Exports `name` as another name of `target`, which is defined in the same file. */
#define ALIAS(name, target) \
  __asm__(".globl " #name "\n.type " #name ", @function\n.set " #name ", " #target)

#define CALLER ((uintptr_t)__builtin_return_address(0))

#endif

/* Owns the heap's start-up, in the process and in each thread, and its clean-up at thread exit. */
#ifndef OSCAR_HEAP_START_H
#define OSCAR_HEAP_START_H

#include "heap/cache.h"

/* Reads the options and lays out the address space, once. malloc may run before any constructor. */
void heap_start(void);

/* Fork and thread exit are hooked from now on. Until then no memory is shared. A second copy of the
 * patched libc, from dlmopen or a static program's dlopen, never gets this far. */
void heap_set_hooked(void);
SHARED_VARIABLE bool heap_is_hooked;

void heap_start_thread(void);

/* In a fork child, where the other threads are gone. */
void heap_after_fork(void);

/* Call it outside any critical section, before the thread's first slow path. */
INLINE void heap_enroll(void) {
  if (UNLIKELY(!local.enrolled)) heap_start_thread();
}

#endif

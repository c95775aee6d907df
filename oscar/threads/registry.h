/* Reads glibc's own lists of threads, which also hold the ones that glibc starts for itself. They
 * are found through the descriptors that glibc exports for debuggers.
 *
 * Walk them only while holding the registry's lock, which is glibc's. No thread can join or leave
 * the lists, and no setuid can be broadcast, until it is released. */
#ifndef OSCAR_THREADS_REGISTRY_H
#define OSCAR_THREADS_REGISTRY_H

#include "threads/self.h"

/* A place in the lists; all zero is before the first thread. */
struct thread {
  int list;
  uintptr_t pointer; /* the thread pointer, where glibc's descriptor lies */
};

struct span {
  uintptr_t start, end;
};

/* Call on the main thread. */
void registry_start(void);

_Atomic uint32_t *registry_lock(void);

bool registry_next(struct thread *thread);

INLINE struct thread thread_current(void) {
  return (struct thread){.pointer = (uintptr_t)__builtin_thread_pointer()};
}

/* Not positive before the thread starts or after it ends. */
int *thread_id(struct thread thread);

/* That thread's copy of one of Oscar's thread-local variables, given the caller's own. */
INLINE void *thread_variable(struct thread thread, const volatile void *own) {
  return (void *)(thread.pointer + ((uintptr_t)own - thread_current().pointer));
}

/* Its static TLS and its descriptor. */
struct span thread_storage(struct thread thread);

/* All of its stack, used or not. Starts at 0 if that is not known. */
struct span thread_stack(struct thread thread);

#endif

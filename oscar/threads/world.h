/* Stops every other thread, for fork and for the sweep.
 *
 * Sleeping threads are left alone (threads/self.h). Running ones get glibc's own signal 33, which
 * no program can block through libc, and park in its handler with their registers on their stacks.
 *
 * The world lock comes before glibc's registry lock, and both before those of base/lock.h. */
#ifndef OSCAR_THREADS_WORLD_H
#define OSCAR_THREADS_WORLD_H

#include "base/common.h"

/* Sets aside the stack, which is needed most when memory has run out. */
void world_start(void);

/* Enters a critical section and takes the world lock. Call it outside any critical section, so that
 * the thread can be stopped while it waits. */
void world_lock(void);
void world_unlock(void);

/* With the world lock held: stops the other threads, calls `function` on a stack of Oscar's own
 * with the program's signals blocked, and lets them go again, also in a child that `function`
 * forks. Returns false, without the call, if they have not all stopped within about `patience`
 * nanoseconds. */
bool world_run(long (*function)(void *), void *argument, uint64_t patience, long *result);

/* Whether the registry is locked: by another stop, or by glibc, which may be calling free with it.
 */
bool world_is_busy(void);

/* The other threads, as the last world_run found them. */
struct world_census {
  size_t asleep;
  size_t running; /* not in any system call */
};
struct world_census world_census(void);

#endif

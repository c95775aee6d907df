/* Owns every lock of the runtime. They are taken in the order of `enum lock`, and only inside a
 * critical section (threads/self.h), so no stopped thread and no signal handler's host holds one.
 */
#ifndef OSCAR_BASE_LOCK_H
#define OSCAR_BASE_LOCK_H

#include <sys/single_threaded.h>

#include "base/common.h"

/* Arenas come in three sets: for the mode's own objects, for safe blocks, and for isolated ones. */
enum { USUAL_ARENAS = 16, BLOCK_ARENAS = 8, ARENA_COUNT = USUAL_ARENAS + 2 * BLOCK_ARENAS };

enum lock {
  LOCK_RESUME,
  LOCK_RESIDENT,
  LOCK_ARENA, /* the first of ARENA_COUNT; only lock_all takes two */
  LOCK_POOL = LOCK_ARENA + ARENA_COUNT,
  LOCK_PRIVATE_SLABS,
  LOCK_SHARED_SLABS,
  LOCK_LARGE,
  LOCK_MARK,
  LOCK_LEDGER,
  LOCK_HISTORY,
  LOCK_META,
  LOCK_SIGNALS,
  LOCK_COUNT
};

/* The states are those of glibc's low-level lock, so these calls work on its locks too. */
enum { MUTEX_FREE, MUTEX_HELD, MUTEX_WANTED };

struct padded_mutex {
  _Alignas(CACHE_LINE) _Atomic uint32_t word;
};

SHARED_VARIABLE struct padded_mutex locks[LOCK_COUNT];

INLINE bool mutex_try(_Atomic uint32_t *word) {
  uint32_t expected = MUTEX_FREE;
  return atomic_compare_exchange_strong(word, &expected, MUTEX_HELD);
}

/* Gives up at `deadline`, a time of os_now, unless that is 0. */
bool mutex_wait(_Atomic uint32_t *word, uint64_t deadline);
void mutex_release(_Atomic uint32_t *word);

/* A thread holds no lock while it starts another, so a lone thread needs none. */
INLINE void lock(enum lock which) {
  if (!__libc_single_threaded && !mutex_try(&locks[which].word)) mutex_wait(&locks[which].word, 0);
}

INLINE void unlock(enum lock which) {
  if (!__libc_single_threaded) mutex_release(&locks[which].word);
}

void lock_all(void);
void unlock_all(void);

#endif

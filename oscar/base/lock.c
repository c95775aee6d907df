#include "base/lock.h"

#include "base/os.h"

/* Most holds are far shorter than a trip through the scheduler. */
enum { SPINS = 100 };

struct padded_mutex locks[LOCK_COUNT];

bool mutex_wait(_Atomic uint32_t *word, uint64_t deadline) {
  for (int spin = 0; spin < SPINS; spin++) {
    if (RELAXED_LOAD(*word) == MUTEX_FREE && mutex_try(word)) return true;
    arch_relax();
  }
  while (atomic_exchange(word, MUTEX_WANTED) != MUTEX_FREE) {
    uint64_t now = deadline ? os_now() : 0;
    if (deadline && now >= deadline) return false;
    os_wait(word, MUTEX_WANTED, deadline - now);
  }
  return true;
}

void mutex_release(_Atomic uint32_t *word) {
  if (atomic_exchange(word, MUTEX_FREE) == MUTEX_WANTED) os_wake(word, 1);
}

void lock_all(void) {
  for (int which = 0; which < LOCK_COUNT; which++) lock(which);
}

void unlock_all(void) {
  for (int which = 0; which < LOCK_COUNT; which++) unlock(which);
}

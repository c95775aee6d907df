/* glibc frees the records of old stacks on an ending thread, after that thread's destructors. */
#include <semaphore.h>

#include "support/memory.h"
#include "support/tasks.h"

enum { BURST = 32 };
static sem_t go, done;

static void *do_nothing(void *unused) {
  CHECK(sem_wait(&go) == 0 && sem_post(&done) == 0);
  return unused;
}

/* Each burst has more stack than the 40 MiB that glibc keeps. */
static void run_bursts(int count) {
  pthread_attr_t attributes;
  CHECK_EQ(pthread_attr_init(&attributes), 0);
  CHECK_EQ(pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED), 0);
  CHECK_EQ(pthread_attr_setstacksize(&attributes, 8 * MIB), 0);
  while (count--) {
    pthread_t thread;
    for (int i = 0; i < BURST; i++) {
      CHECK_EQ(pthread_create(&thread, &attributes, do_nothing, NULL), 0);
    }
    for (int i = 0; i < BURST; i++) {
      CHECK(sem_post(&go) == 0 && sem_wait(&done) == 0);
    }
  }
}

SCENARIO(idle_detached_threads) {
  CHECK(sem_init(&go, 0, 0) == 0 && sem_init(&done, 0, 0) == 0);
  run_bursts(2);
  const size_t before = footprint();
  run_bursts(30);
  CHECK_LE(footprint(), before + 2 * MIB);
}

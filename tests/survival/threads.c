/* Threads come and go without leaving their caches behind. */
#include <limits.h>
#include <stdlib.h>

#include "support/memory.h"
#include "support/tasks.h"

static pthread_key_t key;

/* Asks to be called again, so that it also runs after Oscar's own destructor. */
static void allocate_while_exiting(void *object) {
  CHECK(holds(object, 100, 'k'));
  free(object);
  static __thread int calls;
  if (++calls < PTHREAD_DESTRUCTOR_ITERATIONS) {
    CHECK_EQ(pthread_setspecific(key, filled(100, 'k')), 0);
  }
}

static void *live_briefly(void *gift) {
  free(gift);
  CHECK_EQ(pthread_setspecific(key, filled(100, 'k')), 0);
  for (size_t size = 16; size < 20000; size *= 4) {
    churn(size, 1);
  }
  return filled(48, 'r');
}

/* ROUNDS WIDTH: so many times, so many threads at once. */
SCENARIO(short_threads) {
  static pthread_t threads[500];
  const size_t rounds = next_number();
  const size_t width = next_number();
  CHECK_LE(width, COUNT(threads));
  CHECK_EQ(pthread_key_create(&key, allocate_while_exiting), 0);
  for (size_t round = 0; round < rounds; round++) {
    for (size_t i = 0; i < width; i++) {
      threads[i] = start_thread(live_briefly, filled(48, 'g'));
    }
    for (size_t i = 0; i < width; i++) {
      char *result = join_thread(threads[i]);
      CHECK(holds(result, 48, 'r'));
      free(result);
    }
  }
  CHECK_EQ(sweep(), 0);
  CHECK_EQ(stats().fallbacks, 0);
  CHECK_LE(stats().live_bytes, MIB);
  CHECK_LE(footprint(), 64 * MIB);
  CHECK_LE(mapping_count(), 4000);
}

static void check_heap(void) {
  check_protected(48, 1000);
}

static void *outlive(void *main_thread) {
  join_thread(*(pthread_t *)main_thread);
  check_heap();
  CHECK_EQ(sweep(), 0);
  in_child(check_heap);
  return NULL;
}

SCENARIO(main_thread_exits_first) {
  static pthread_t main_thread;
  main_thread = pthread_self();
  start_thread(outlive, &main_thread);
  pthread_exit(NULL);
}

/* What a report can still say of an object's past. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "reports/victim.h"

SCENARIO(plain) {
  touch(stale());
}

SCENARIO(twice) {
  drop(stale());
}

static void *(*step)(void *);

static void *announce_and_step(void *object) {
  say("thread %d\n", gettid());
  return step(object);
}

SCENARIO(three_threads) {
  void *(*const steps[])(void *) = {make, drop, touch}, *object = NULL;
  for (size_t i = 0; i < COUNT(steps); i++) {
    step = steps[i];
    object = join_thread(start_thread(announce_and_step, object));
  }
}

SCENARIO(forgotten) {
  void *old = drop(malloc(100 * KIB));
  for (int i = 0; i < 200; i++) free(malloc(100 * KIB));
  touch(old);
}

static void *allocate_at_ten_sites(void *unused) {
#pragma GCC unroll 5
  for (int i = 0; i < 5; i++) free(malloc(16));
  return unused;
}

/* The default history tells 32,000 pairs of site and thread apart. */
SCENARIO(thread_churn) {
  for (int i = 0; i < 4000; i++) join_thread(start_thread(allocate_at_ten_sites, NULL));
  touch(stale());
}

/* Allocates from as many call sites as the argument says, in code that belongs to no module. */
SCENARIO(generated_sites) {
  static const unsigned char call_second_argument[] = {0x50, 0xff, 0xd6, 0x59, 0xc3};
  const size_t count = next_number(), stride = sizeof call_second_argument;
  char *code = mmap(NULL, count * stride, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(code != MAP_FAILED);
  for (size_t i = 0; i < count; i++) memcpy(code + i * stride, call_second_argument, stride);
  CHECK_EQ(mprotect(code, count * stride, PROT_READ | PROT_EXEC), 0);
  void *object = NULL;
  for (size_t i = 0; i < count; i++) {
    free(object);
    object = ((void *(*)(size_t, void *(*)(size_t)))(code + i * stride))(48, malloc);
  }
  touch(drop(object));
}

static NOINLINE void *descend(size_t depth) {
  void *object = depth ? descend(depth - 1) : stale();
  return depth ? object : touch(object);
}

SCENARIO(deep) {
  descend(1000);
}

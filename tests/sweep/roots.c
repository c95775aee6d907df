/* A pointer in any root prevents reuse, and the memory comes back once it is gone. */
#include <stdlib.h>
#include <sys/syscall.h>

#include "support/memory.h"
#include "support/plugin.h"
#include "support/tasks.h"
#include "sweep/victim.h"

static size_t churn_bytes;

static void check_held(void) {
  free_victim();
  churn_around_victim(churn_bytes);
  for (int i = 0; i < (mode() == MODE_QUARANTINE ? 3 : 1); i++) {
    CHECK(!victim_is_reused());
  }
}

static void check_root(const struct root *root, size_t size, size_t offset) {
  create_victim(size, offset);
  root->hold(check_held);
  CHECK(victim_is_reused());
  CHECK_EQ(stats().failed_sweeps, 0);
}

static const struct root *next_root(void) {
  static const struct {
    const char *name;
    const struct root *roots;
    size_t count;
  } families[] = {{"memory", memory_roots, COUNT(memory_roots)},
                  {"thread", thread_roots, COUNT(thread_roots)}};
  const size_t family = NEXT_ROW(families) - families;
  const struct root *roots = families[family].roots;
  CHECK(dlopen(PLUGIN, RTLD_NOW) != NULL);
  return &roots[next_row(roots, families[family].count, sizeof *roots)];
}

/* FAMILY ROOT */
SCENARIO(root) {
  check_root(next_root(), 720, 0);
}

SCENARIO(jailed_root) {
  const struct root *root = next_root();
  enter_jail();
  check_root(root, 720, 0);
}

/* FAMILY ROOT SIZE OFFSET, where the offset may carry tag bits. */
SCENARIO(pointer) {
  const struct root *root = next_root();
  const size_t size = next_number();
  check_root(root, size, next_number());
}

/* FAMILY ROOT MEBIBYTES */
SCENARIO(long_churn) {
  const struct root *root = next_root();
  churn_bytes = next_number() * MIB;
  check_root(root, 3000, 0);
  CHECK_LE(10, stats().sweeps);
  CHECK_LE(footprint(), 64 * MIB);
}

/* FAMILY ROOT, with enough heap for several threads to share the scan. */
SCENARIO(large_heap) {
  const struct root *root = next_root();
  char **before = population(30000, 2000);
  check_root(root, 720, 0);
  retire(before, 30000, 2000);
}

static void *volatile only_root;

static NOINLINE void free_cycle(void) {
  void **first = (void **)filled(200, 0);
  void **second = (void **)filled(200, 0);
  first[0] = second;
  second[0] = first;
  plant(&second[1]);
  free(first);
  free(second);
}

SCENARIO(unreached_cycle_holds_nothing) {
  create_victim(720, 0);
  free_cycle();
  free_victim();
  CHECK(victim_is_reused());
}

SCENARIO(leaks_are_not_released) {
  create_victim(720, 0);
  CHECK(!victim_is_reused());
  plant(&only_root);
  CHECK(holds(only_root, 720, 'v'));
}

static atomic_bool deaf;
static atomic_bool relent;

/* libc refuses to block its own signals, but the kernel does not. */
static void *run_unstoppably(void *unused) {
  churn(48, 1);
  const uint64_t all = ~(uint64_t)0;
  CHECK_EQ(raw_syscall(SYS_rt_sigprocmask, SIG_BLOCK, (long)&all, 0, 8), 0);
  deaf = true;
  while (!relent) {
  }
  CHECK_EQ(raw_syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, (long)&all, 0, 8), 0);
  return unused;
}

SCENARIO(unstoppable_thread) {
  create_victim(720, 0);
  const pthread_t thread = start_thread(run_unstoppably, NULL);
  while (!deaf) {
    sleep_ms(1);
  }
  free_victim();
  CHECK_EQ(sweep(), -1);
  CHECK_LE(1, stats().failed_sweeps);
  CHECK(!victim_is_among_new(256 * KIB));
  relent = true;
  join_thread(thread);
  CHECK(victim_is_reused());
}

/* A fork child gets its own copy of each pool, with the same shadows. */
#include <string.h>
#include <sys/mman.h>

#include "pool/pools.h"
#include "support/tasks.h"

enum { SIZE = 5000 };

static char *pool;
static char *plain;   /* never has a shadow */
static char *aliased; /* the shadow of a range that only it has touched */
static char *dead;
static struct channel parent_wrote;

static void check_inherited(void) {
  CHECK(holds(plain, SIZE, 'c') && holds(aliased, SIZE, 's'));
  check_live(aliased, pool + 20 * MIB + 7, SIZE);
  check_dead(dead, SIZE);
}

static void change_everything(void) {
  await(parent_wrote);
  check_inherited();
  in_child(check_inherited);
  memset(plain, 'x', SIZE);
  memset(aliased, 'x', SIZE);
  char *canonical = oscar_unshadow(aliased);
  CHECK(holds(canonical, SIZE, 'x'));
  check_dead(aliased, SIZE);
  shadow_filled(canonical, SIZE, 'y');
  CHECK(holds(canonical, SIZE, 'y'));
  shadow_filled(pool + 50 * MIB, SIZE, 'y');
  check_dead(dead, SIZE);
}

static void prepare(void) {
  pool = new_pool(64 * MIB);
  plain = memset(pool + 40 * MIB + 3, 'c', SIZE);
  aliased = shadow_filled(pool + 20 * MIB + 7, SIZE, 's');
  dead = shadow_filled(pool + 20 * MIB + 7 + SIZE, SIZE, 'd');
  CHECK(oscar_unshadow(dead) != NULL);
}

SCENARIO(fork_isolation) {
  prepare();
  parent_wrote = open_channel();
  const pid_t child = start_child(change_everything);
  memset(plain, 'p', SIZE);
  memset(aliased, 'p', SIZE);
  notify(parent_wrote);
  CHECK_EQ(wait_status(child), 0);
  CHECK(holds(plain, SIZE, 'p') && holds(aliased, SIZE, 'p') && holds(pool + 50 * MIB, SIZE, 0));
  CHECK(oscar_shadow_of(pool + 50 * MIB) == NULL);
}

static void read_dead(void) {
  die_reading(dead, 8);
}

SCENARIO(fork_child_traps) {
  prepare();
  CHECK_EQ(wait_status(start_child(read_dead)), SIGSEGV);
}

static void check_small(void) {
  CHECK(pool[0] == 'a' && pool[GIB - 1] == 'z');
  /* mincore counts the pages of the shared memory itself, whoever maps them. */
  static unsigned char resident[GIB / PAGE];
  CHECK_EQ(mincore(pool, GIB, resident), 0);
  size_t pages = 0;
  for (size_t i = 0; i < COUNT(resident); i++) {
    pages += resident[i] & 1;
  }
  CHECK_LE(pages * PAGE, 32 * MIB);
}

SCENARIO(untouched_pages) {
  pool = new_pool(GIB);
  pool[0] = 'a';
  shadow_filled(pool + GIB - 1, 1, 'z');
  in_child(check_small);
  CHECK_EQ(sweep(), 0);
  check_small();
}

static void replace_a_shadow(uint64_t *seed) {
  static _Thread_local char *own;
  static atomic_size_t threads;
  if (own == NULL) {
    own = pool + ++threads * MIB;
  }
  char *canonical = own + random_below(seed, 100000);
  unshadow(shadow_filled(canonical, 100, 't'), canonical);
}

/* Other threads were inside the calls at the fork, so their locks and records must be whole. */
static void use_after_threads(void) {
  check_inherited();
  CHECK_EQ(oscar_unshadow_range(pool, 8 * MIB), 0);
  for (size_t i = 0; i < 8; i++) {
    shadow_filled(pool + i * MIB, 100100, 'k');
  }
  oscar_pool_unmap(pool);
}

SCENARIO(fork_with_threads) {
  prepare();
  start_background(replace_a_shadow);
  start_background(replace_a_shadow);
  for (int i = 0; i < 20; i++) {
    in_child(use_after_threads);
  }
  stop_background();
  check_inherited();
}

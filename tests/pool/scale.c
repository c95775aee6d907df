/* Patterns of use that would exhaust mappings or page tables if each shadow cost its own. */
#include "pool/pools.h"

enum { SIZE = 96 };

/* Most of the default vm.max_map_count stays with the program. */
static void check_mappings(void) {
  say("%zu mappings, %zu KiB of page tables\n", mapping_count(),
      proc_bytes("/proc/self/status", "VmPTE:") / KIB);
  CHECK_LE(mapping_count(), 65530 / 4);
}

static void check_numbered(char *pool, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const size_t *alias = oscar_shadow_of(pool + i * SIZE);
    CHECK(alias != NULL);
    CHECK_EQ(*alias, i);
  }
}

/* COUNT REUSES: as a LIFO free list does, each slot has up to REUSES short lives and a long one. */
SCENARIO(many_live) {
  const size_t count = next_number();
  const size_t reuses = next_number();
  if (reuses > 0) {
    need_guards_or_module();
  }
  char *pool = new_pool(count * SIZE);
  uint64_t seed = 1;
  for (size_t i = 0; i < count; i++) {
    char *slot = pool + i * SIZE;
    for (size_t life = random_below(&seed, reuses + 1); life > 0; life--) {
      unshadow(shadow_filled(slot, SIZE, 'r'), slot);
    }
    *(size_t *)shadow(slot, SIZE) = i;
  }
  check_mappings();
  check_numbered(pool, count);
}

/* LIVE REUSES: one slot beside LIVE others is reused again and again. */
SCENARIO(hot_slot) {
  const size_t count = next_number();
  const size_t reuses = next_number();
  char *pool = new_pool((count + 1) * SIZE);
  for (size_t i = 0; i < count; i++) {
    *(size_t *)shadow(pool + i * SIZE, SIZE) = i;
  }
  char *hot = pool + count * SIZE;
  char *volatile first = shadow(hot, SIZE);
  unshadow(first, hot);
  const size_t before = footprint();
  for (size_t i = 0; i < reuses; i++) {
    char *alias = shadow_filled(hot, SIZE, 'h');
    CHECK(alias != first);
    unshadow(alias, hot);
  }
  check_mappings();
  CHECK_LE(footprint(), before + 8 * MIB);
  check_dead(first, SIZE);
  check_numbered(pool, count);
}

/* COUNT STEPS: a full cache evicts at random, so that a few survivors pin every old view. */
SCENARIO(eviction) {
  const size_t count = next_number();
  const size_t steps = next_number();
  need_guards_or_module();
  char *pool = new_pool(count * SIZE);
  uint64_t seed = 1;
  for (size_t step = 0; step < count + steps; step++) {
    const size_t i = step < count ? step : random_below(&seed, count);
    char *slot = pool + i * SIZE;
    if (step >= count) {
      unshadow(oscar_shadow_of(slot), slot);
    }
    *(size_t *)shadow(slot, SIZE) = i;
  }
  check_mappings();
  check_numbered(pool, count);
}

SCENARIO(pools_come_and_go) {
  const size_t before = footprint();
  const size_t mappings = mapping_count();
  for (int i = 0; i < 2000; i++) {
    char *pool = new_pool(4 * MIB);
    CHECK(holds(pool + MIB, 16 * KIB, 0));
    shadow_filled(pool + MIB, 16 * KIB, 'p');
    oscar_pool_unmap(pool);
  }
  CHECK_LE(mapping_count(), mappings + 100);
  CHECK_LE(footprint(), before + 8 * MIB);
}

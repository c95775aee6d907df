/* The plain heap reuses memory at once, without a sweep, and stays small and right. */
#include <malloc.h>
#include <sched.h>

#include "blocks/probes.h"
#include "heap/entry_points.h"
#include "support/tasks.h"

SCENARIO(reuses_at_once) {
  for (size_t size = 1; size < 16 * MIB; size *= 3) {
    char *object = dangling(size, 'o');
    char *next = filled(size, 'n');
    CHECK(next == object);
    CHECK_EQ(protection_of(next), OSCAR_UNPROTECTED);
  }
  CHECK_EQ(stats().shadowed, 0);
}

/* A dangling pointer to a plain object must not lead into a block. */
SCENARIO(blocks_get_other_addresses) {
  for (size_t size = 1; size < 100 * MIB; size *= 9) {
    char *plain = malloc(size);
    free(plain);
    OSCAR_SAFE_BLOCK_ENTER();
    CHECK(malloc(size) != plain);
    OSCAR_SAFE_BLOCK_EXIT();
  }
}

/* Run it with a small shadow_range, which new addresses for each object would use up. */
SCENARIO(needs_no_sweep) {
  for (int round = 0; round < 300; round++) {
    churn(48, 10000);
    char *object = realloc(filled(LARGE, 'l'), 40 * MIB);
    CHECK(object != NULL && holds(object, LARGE, 'l'));
    free(object);
  }
  CHECK_LE(0, malloc_trim(0));
  const struct oscar_stats now = stats();
  CHECK_EQ(now.sweeps + now.failed_sweeps + now.quarantine_bytes + now.fallbacks, 0);
  CHECK_LE(now.heap_bytes, MIB);
}

SCENARIO(counters) {
  const struct oscar_stats before = stats();
  char **objects = population(1000, 100);
  char *large = filled(LARGE, 'l');
  const struct oscar_stats during = stats();
  CHECK_EQ(during.allocations - before.allocations, 1002);
  CHECK_EQ(during.frees, before.frees);
  CHECK_LE(before.live_bytes + 100000 + LARGE, during.live_bytes);
  retire(objects, 1000, 100);
  free(large);
  CHECK_EQ(stats().frees - before.frees, 1002);
  CHECK_EQ(stats().live_bytes, before.live_bytes);
}

/* Memory that one size has given up serves the next. */
SCENARIO(changing_sizes) {
  const size_t before = footprint();
  for (size_t size = 24; size < 100000; size *= 4) {
    const size_t count = 16 * MIB / (size + 8);
    char **objects = population(count, size);
    CHECK_LE(footprint(), before + 28 * MIB);
    retire(objects, count, size);
  }
  CHECK_EQ(malloc_trim(0), 1);
  CHECK_LE(footprint(), before + 2 * MIB);
}

enum { BATCH = 2000, BATCHES = 200 };
static char **_Atomic handed;

static void *consume(void *unused) {
  for (int i = 0; i < BATCHES; i++) {
    char **objects = NULL;
    while ((objects = atomic_exchange(&handed, NULL)) == NULL) sched_yield();
    retire(objects, BATCH, 200);
  }
  return unused;
}

/* One thread only allocates, and another only frees. */
SCENARIO(handoff) {
  const pthread_t consumer = start_thread(consume, NULL);
  for (int i = 0; i < BATCHES; i++) {
    char **objects = population(BATCH, 200);
    while (handed != NULL) sleep_ms(0);
    handed = objects;
  }
  join_thread(consumer);
  CHECK_LE(stats().heap_bytes, 4 * MIB);
}

static pthread_key_t late_key;

static void allocate_late(void *object) {
  free(object);
  churn(300, 10);
}

static void *live_briefly(void *unused) {
  for (size_t size = 16; size < 5000; size *= 2) retire(population(50, size), 50, size);
  CHECK_EQ(pthread_setspecific(late_key, filled(64, 'k')), 0);
  return unused;
}

SCENARIO(short_threads) {
  CHECK_EQ(pthread_key_create(&late_key, allocate_late), 0);
  for (int i = 0; i < 300; i++) join_thread(start_thread(live_briefly, NULL));
  CHECK_LE(stats().heap_bytes, 4 * MIB);
}

/* ---- Random operations on objects that cross threads, some of them in blocks ---- */

static struct cell {
  atomic_flag taken;
  char *object;
  size_t size;
  int byte;
  bool from_block;
} cells[2000];
static size_t steps_each;

static size_t random_size(uint64_t *seed) {
  const size_t dice = random_below(seed, 500);
  return 1 + random_below(seed, dice == 0 ? MIB : dice < 10 ? 140000 : dice < 60 ? 5000 : 200);
}

static void act_on(struct cell *cell, uint64_t *seed) {
  CHECK(cell->object == NULL || holds(cell->object, cell->size, cell->byte));
  if (cell->object != NULL && random_below(seed, 3) != 0) {
    free(cell->object);
    cell->object = NULL;
    return;
  }
  const size_t size = random_size(seed);
  const bool inside = random_below(seed, 50) == 0;
  if (inside) OSCAR_SAFE_BLOCK_ENTER();
  if (cell->object == NULL) {
    const struct allocator *allocator = &allocators[random_below(seed, COUNT(allocators))];
    cell->object = allocator->allocate(size);
    CHECK(cell->object != NULL && (uintptr_t)cell->object % allocator->alignment == 0);
    cell->from_block = inside;
  } else {
    cell->object = realloc(cell->object, size);
    CHECK(cell->object && holds(cell->object, size < cell->size ? size : cell->size, cell->byte));
    cell->from_block |= inside;
  }
  if (inside) OSCAR_SAFE_BLOCK_EXIT();
  CHECK_EQ(protection_of(cell->object),
           cell->from_block && mode() == MODE_BLOCKS ? OSCAR_SHADOWED : OSCAR_UNPROTECTED);
  cell->size = malloc_usable_size(cell->object);
  CHECK_LE(size, cell->size);
  cell->byte = byte_for(random_below(seed, 251));
  memset(cell->object, cell->byte, cell->size);
}

static void *act(void *argument) {
  uint64_t seed = (uintptr_t)argument;
  for (size_t step = 0; step < steps_each; step++) {
    struct cell *cell = &cells[random_below(&seed, COUNT(cells))];
    if (step % 20000 == 19999) CHECK_LE(0, malloc_trim(0));
    if (atomic_flag_test_and_set(&cell->taken)) continue;
    act_on(cell, &seed);
    atomic_flag_clear(&cell->taken);
  }
  return NULL;
}

/* SEED THREADS STEPS */
SCENARIO(model) {
  const size_t seed = next_number();
  const size_t count = next_number();
  steps_each = next_number() / count;
  pthread_t threads[32];
  CHECK_LE(count, COUNT(threads));
  for (size_t i = 0; i < count; i++) threads[i] = start_thread(act, (void *)(seed * 100 + i));
  for (size_t i = 0; i < count; i++) join_thread(threads[i]);
}

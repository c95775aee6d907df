/* Sweeps race against everything that changes what they scan. */
#include <stdlib.h>
#include <sys/mman.h>

#include "support/memory.h"
#include "support/plugin.h"
#include "support/tasks.h"

enum { SIZE = 720 };

/* `cell` has the only pointer to a freed object, which must stay revoked or as it was. */
static void guard_cell(void *volatile *cell, uint64_t *seed) {
  const int byte = byte_for(random_below(seed, 251));
  *cell = dangling(SIZE, byte);
  retire(population(30, SIZE), 30, SIZE);
  CHECK_EQ(protection_of(*cell), OSCAR_NOT_LIVE);
  CHECK(mode() == MODE_TRAP ? !readable(*cell) : holds(*cell, SIZE, byte));
}

static void guard_stack(uint64_t *seed) {
  guard_cell(&(void *volatile){NULL}, seed);
}

static void pass_between_threads(uint64_t *seed) {
  static char *_Atomic shared[16];
  const size_t index = random_below(seed, COUNT(shared));
  const char *other = atomic_exchange(&shared[index], dangling(SIZE, byte_for(index)));
  guard_stack(seed);
  CHECK(other == NULL ||
        (mode() == MODE_TRAP ? !readable(other) : holds(other, SIZE, byte_for(index))));
}

static void *guard_and_exit(void *seed) {
  guard_stack(seed);
  return dangling(SIZE, 'r');
}

static void start_and_join(uint64_t *seed) {
  const char *result = join_thread(start_thread(guard_and_exit, seed));
  CHECK(mode() == MODE_TRAP ? !readable(result) : holds(result, SIZE, 'r'));
}

static void sweep_in_child(void) {
  uint64_t seed = 1;
  guard_stack(&seed);
  CHECK_EQ(sweep(), 0);
  guard_stack(&seed);
}

static void fork_and_sweep(UNUSED uint64_t *seed) {
  in_child(sweep_in_child);
}

static void load_and_unload(uint64_t *seed) {
  void *library = dlopen(PLUGIN, RTLD_NOW);
  guard_cell(plugin_of(library)->thread_cell(), seed);
  CHECK_EQ(dlclose(library), 0);
}

static void map_and_unmap(uint64_t *seed) {
  const size_t size = (1 + random_below(seed, 64)) * PAGE;
  void *pages = map_pages(size, PROT_READ | PROT_WRITE, MAP_PRIVATE);
  guard_cell(pages, seed);
  pages = mremap(pages, size, 2 * size, MREMAP_MAYMOVE);
  CHECK(pages != MAP_FAILED && mprotect(pages, size, PROT_NONE) == 0);
  CHECK_EQ(munmap(pages, 2 * size), 0);
}

static void resize_large(uint64_t *seed) {
  void **object = (void **)filled(LARGE, 0);
  guard_cell(object, seed);
  object = realloc(object, LARGE + random_below(seed, MIB));
  CHECK(object != NULL);
  CHECK_EQ(protection_of(*object), OSCAR_NOT_LIVE);
  free(object);
}

static const struct rival {
  const char *name;
  void (*step)(uint64_t *seed);
} rivals[] = {{"threads", pass_between_threads}, {"thread_exit", start_and_join},
              {"fork", fork_and_sweep},          {"dlopen", load_and_unload},
              {"munmap", map_and_unmap},         {"realloc", resize_large}};

static void sweep_against_rivals(void) {
  uint64_t seed = next_number();
  for (size_t sweeps = next_number(); sweeps > 0; sweeps--) {
    guard_stack(&seed);
    CHECK_EQ(sweep(), 0);
    sleep_ms((long)random_below(&seed, 3));
  }
  stop_background();
  CHECK_EQ(stats().failed_sweeps, 0);
}

/* RIVAL SEED SWEEPS */
SCENARIO(race) {
  const struct rival *rival = NEXT_ROW(rivals);
  start_background(rival->step);
  start_background(rival->step);
  sweep_against_rivals();
}

/* SEED SWEEPS */
SCENARIO(race_all) {
  for (size_t i = 0; i < COUNT(rivals); i++) {
    start_background(rivals[i].step);
  }
  sweep_against_rivals();
}

/* What a program sees of objects in the quarantine. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "support/memory.h"
#include "support/protocol.h"
#include "support/tasks.h"
#include "sweep/victim.h"

SCENARIO(contents_intact) {
  for (size_t size = 1; size < 128 * KIB; size = size * 2 + 5) {
    char *volatile object = filled(size, 'i');
    CHECK_EQ(protection_of(object), OSCAR_QUARANTINED);
    free(object);
    churn(size, 4 * MIB / (size + 100));
    CHECK_EQ(sweep(), 0);
    CHECK(holds(object, size, 'i'));
    CHECK_LE(1, stats().failed_frees);
  }
}

struct node {
  struct node *next;
  size_t value;
};

/* A common bug: free a node, then follow its link. */
SCENARIO(freed_list_stays_whole) {
  enum { NODES = 100000 };
  struct node *volatile head = NULL;
  for (size_t i = 0; i < NODES; i++) {
    struct node *node = (struct node *)filled(sizeof *node, 0);
    *node = (struct node){head, i};
    head = node;
  }
  for (struct node *node = head; node != NULL; node = node->next) {
    free(node);
  }
  CHECK_EQ(sweep(), 0);
  char **newer = population(NODES, sizeof *head);
  size_t left = NODES;
  for (const struct node *node = head; node != NULL; node = node->next) {
    CHECK_EQ(node->value, --left);
  }
  CHECK_EQ(left, 0);
  retire(newer, NODES, sizeof *head);
}

SCENARIO(wiped_on_free) {
  for (size_t size = 1; size < 128 * KIB; size = size * 2 + 5) {
    char *volatile object = dangling(size, 'w');
    CHECK(holds(object, size, 0));
    CHECK_EQ(sweep(), 0);
  }
}

static NOINLINE void write_after_free(void) {
  char *object = filled(next_number(), 'w');
  announce(object);
  say(SUBJECT_SIZE "%zu\n", malloc_usable_size(object));
  free(object);
  ((volatile char *)object)[8] = 1;
}

SCENARIO(write_found_by_sweep) {
  write_after_free();
  scrub();
  CHECK_EQ(sweep(), 0);
}

SCENARIO(sweeps_unasked) {
  enter_jail();
  start_background(allocate_some);
  churn(1000, 500000);
  stop_background();
  const struct oscar_stats now = stats();
  CHECK_LE(5, now.sweeps);
  CHECK_EQ(now.failed_sweeps, 0);
  CHECK_LE(now.heap_bytes, 64 * MIB);
  CHECK_LE(now.quarantine_bytes, now.heap_bytes);
  CHECK(now.pause_max_us > 0 && now.pause_max_us < now.pause_total_us);
}

/* LEAST MOST: the sweeps that freeing four times the live heap may take. */
SCENARIO(sweep_count) {
  char **live = population(32000, 2000);
  const size_t before = stats().sweeps;
  churn(2000, 4 * (size_t)32000);
  CHECK_LE(next_number(), stats().sweeps - before);
  CHECK_LE(stats().sweeps - before, next_number());
  retire(live, 32000, 2000);
}

/* Runtimes reserve far more than they use, and a sweep must not bring it all in. */
SCENARIO(untouched_memory_stays_so) {
  map_pages(64 * GIB, PROT_NONE, MAP_PRIVATE | MAP_NORESERVE);
  map_pages(GIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE);
  map_pages(256 * MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE);
  const size_t before = footprint();
  churn(48, 100);
  CHECK_EQ(sweep(), 0);
  CHECK_LE(footprint(), before + 16 * MIB);
}

SCENARIO(own_guards) {
  need_guards();
  char *pages = map_pages(3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE);
  CHECK_EQ(madvise(pages + PAGE, PAGE, GUARD_INSTALL), 0);
  create_victim(720, 0);
  plant((void *)(pages + 2 * PAGE));
  free_victim();
  CHECK(!victim_is_reused());
  CHECK(!readable(pages + PAGE));
}

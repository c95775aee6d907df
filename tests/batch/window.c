/* In batch mode a freed object keeps its own bytes for a bounded window, and then faults. */
#include <stdlib.h>

#include "support/memory.h"
#include "support/tasks.h"

/* Frees `total` objects while making new ones, and checks that at most `window` ever wait. */
static void check_window(size_t size, size_t window, size_t total) {
  char **freed = calloc(total, sizeof *freed);
  CHECK(freed != NULL);
  size_t waited = 0;
  for (size_t i = 0; i < total; i++) {
    freed[i] = dangling(size, byte_for(i));
    waited += readable(freed[i]);
    if (i >= window) {
      CHECK(!readable(freed[i - window]));
    }
    const size_t recent = i - (i < window ? i : window) / 2;
    CHECK(!readable(freed[recent]) || holds(freed[recent], size, byte_for(recent)));
  }
  CHECK(waited > 0 || window == 1);
  die_reading(freed[total - window - 1], 0);
}

SCENARIO(revoked_by_count) {
  const size_t count = next_number();
  check_window(48, count, 3 * count + 100);
}

SCENARIO(revoked_by_bytes) {
  const size_t bytes = next_number();
  const size_t size = next_number();
  check_window(size, bytes / size + 1, 4 * bytes / size + 10);
}

/* A write in the window lands in the freed object, and in no other. */
SCENARIO(own_bytes) {
  char *volatile old = dangling(48, 'o');
  char **newer = population(5000, 48);
  CHECK(holds(old, 48, 'o'));
  old[8] = 0;
  CHECK_EQ(old[8], 0);
  retire(newer, 5000, 48);
}

static char *object;

static void check_revoked(void) {
  CHECK(!readable(object));
}

static void *free_object(void *unused) {
  free(object);
  CHECK(holds(object, 48, 'x'));
  return unused;
}

SCENARIO(closed_at_fork) {
  object = filled(48, 'x');
  free_object(NULL);
  in_child(check_revoked);
  die_reading(object, 0);
}

static struct channel freed;

static void *free_and_stay(void *unused) {
  object = filled(48, 'x');
  free_object(NULL);
  notify(freed);
  await(open_channel());
  return unused;
}

SCENARIO(other_thread_closed_at_fork) {
  freed = open_channel();
  start_thread(free_and_stay, NULL);
  await(freed);
  in_child(check_revoked);
  die_reading(object, 0);
}

static void *allocate_and_free(void *unused) {
  object = filled(48, 'x');
  return free_object(unused);
}

SCENARIO(closed_at_thread_exit) {
  join_thread(start_thread(allocate_and_free, NULL));
  die_reading(object, 0);
}

SCENARIO(foreign_object_closed_at_thread_exit) {
  object = filled(48, 'x');
  join_thread(start_thread(free_object, NULL));
  die_reading(object, 0);
}

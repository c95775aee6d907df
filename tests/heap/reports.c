/* Bad frees, and where reports and counters go. */
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "heap/entry_points.h"
#include "support/memory.h"
#include "support/protocol.h"
#include "support/tasks.h"

static char *announced_object(void) {
  char *object = filled(next_number(), 'x');
  announce(object);
  say(SUBJECT_SIZE "%zu\n", malloc_usable_size(object));
  return object;
}

SCENARIO(double_free) {
  char *object = announced_object();
  free(object);
  NEXT_ROW(releasers)->release(object, 48);
}

SCENARIO(late_double_free) {
  char *volatile object = announced_object();
  free(object);
  churn(48, 100000);
  CHECK_EQ(sweep(), 0);
  population(1000, 48);
  free(object);
}

SCENARIO(realloc_freed) {
  char *object = announced_object();
  free(object);
  CHECK(realloc(object, 40) == NULL);
}

static void *free_again(void *object) {
  free(object);
  return NULL;
}

SCENARIO(double_free_across_threads) {
  char *object = announced_object();
  free(object);
  join_thread(start_thread(free_again, object));
}

SCENARIO(interior_free) {
  char *object = announced_object();
  free(object + next_number());
}

SCENARIO(interior_free_of_freed) {
  char *object = announced_object();
  free(object);
  free(object + next_number());
}

SCENARIO(foreign_free) {
  static _Alignas(16) char global[64];
  _Alignas(16) char local[64];
  const struct {
    const char *name;
    void *address;
  } places[] = {
      {"global", global},
      {"stack", local},
      {"mapping", map_pages(PAGE, PROT_NONE, MAP_PRIVATE)},
      {"low", (void *)16},
      {"kernel", (void *)0xffff800000001000},
      {"uncanonical", (void *)0x4141414141414140},
  };
  void *address = NEXT_ROW(places)->address;
  announce(address);
  free(address);
}

/* An overflow that wipes a whole page of neighbours must not confuse the allocator. */
SCENARIO(metadata_is_out_of_line) {
  enum { OBJECTS = 1000 };
  char **objects = population(OBJECTS, 48);
  char *middle = objects[OBJECTS / 2];
  for (size_t i = 1; i < OBJECTS; i += 2) {
    free(objects[i]);
  }
  memset(middle - (uintptr_t)middle % PAGE, 0x41, PAGE);
  for (size_t i = 0; i < OBJECTS; i += 2) {
    free(objects[i]);
  }
  retire(population(OBJECTS, 48), OBJECTS, 48);
}

SCENARIO(to_log) {
  const int log = memfd_create("log", 0);
  CHECK(log >= 0 && write(log, "kept\n", 5) == 5);
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    char options[64];
    CHECK(snprintf(options, sizeof options, "log=/proc/self/fd/%d", log) > 0);
    CHECK_EQ(setenv("OSCAR_OPTIONS", options, 1), 0);
    exec_rest();
  }
  const int status = wait_status(child);
  CHECK(WIFSIGNALED(status));
  char text[8192] = {0};
  CHECK(pread(log, text, sizeof text - 1, 0) > 0);
  CHECK(fprintf(stderr, "signal %d, log: %s", WTERMSIG(status), text) > 0);
}

SCENARIO(counters) {
  const struct oscar_stats before = stats();
  char **objects = population(999, 100);
  const struct oscar_stats during = stats();
  CHECK_EQ(during.allocations - before.allocations, 1000);
  CHECK_EQ(during.shadowed - before.shadowed, mode() == MODE_QUARANTINE ? 0 : 1000);
  size_t usable = malloc_usable_size(objects);
  for (size_t i = 0; i < 999; i++) {
    usable += malloc_usable_size(objects[i]);
  }
  CHECK_EQ(during.live_bytes - before.live_bytes, usable);
  CHECK_LE(during.live_bytes, during.heap_bytes);
  retire(objects, 999, 100);
  CHECK_EQ(stats().live_bytes, before.live_bytes);
  CHECK_EQ(stats().fallbacks + stats().unrevoked, 0);
}

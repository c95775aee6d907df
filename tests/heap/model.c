/* Random operations, checked against a model of contents, disjointness and revocation. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "heap/entry_points.h"
#include "support/memory.h"
#include "support/tasks.h"

enum { CELLS = 2000, GRAVES = 64, MAX_THREADS = 16 };

struct object {
  char *start;
  size_t size; /* usable */
  int byte;
  bool revoked; /* must fault by now */
};

/* Any thread may take any cell, so objects cross threads. */
static struct cell {
  atomic_flag taken;
  struct object object;
} cells[CELLS];

struct actor {
  uint64_t seed;
  size_t steps;
  struct channel channel;
  struct object graves[GRAVES];
};

static bool overlap(struct object a, struct object b) {
  return a.start < b.start + b.size && b.start < a.start + a.size;
}

static size_t random_size(struct actor *actor) {
  const size_t dice = random_below(&actor->seed, 200);
  return 1 + random_below(&actor->seed, dice == 0   ? MIB
                                        : dice < 10 ? 70000
                                        : dice < 50 ? 5000
                                                    : 200);
}

/* Copies through the kernel, since another thread may revoke the grave at any moment. */
static void check_grave(struct actor *actor, const struct object *grave) {
  if (grave->start == NULL) {
    return;
  }
  const char *place = grave->start + random_below(&actor->seed, grave->size);
  CHECK_EQ(protection_of(place), OSCAR_NOT_LIVE);
  if (write(actor->channel.ends[1], place, 1) < 0) {
    CHECK_EQ(errno, EFAULT);
    return;
  }
  unsigned char byte = 0;
  CHECK_EQ(read(actor->channel.ends[0], &byte, 1), 1);
  if (grave->revoked || byte != grave->byte) {
    say("read %d at %p, in a freed object of %zu bytes at %p that held %d\n", byte, place,
        grave->size, grave->start, grave->byte);
    fail("a freed object either faults or has its own bytes", __FILE__, __LINE__);
  }
}

static void bury(struct actor *actor, struct object object) {
  struct object *grave = &actor->graves[random_below(&actor->seed, GRAVES)];
  check_grave(actor, grave);
  *grave = object;
  grave->revoked = object.revoked && stats().unrevoked == 0;
  check_grave(actor, grave);
}

static struct object adopt(struct actor *actor, char *start, size_t size) {
  CHECK(start != NULL);
  const enum oscar_protection protection = protection_of(start);
  CHECK(protection != OSCAR_NOT_LIVE);
  const struct object object = {start, malloc_usable_size(start),
                                byte_for(random_below(&actor->seed, 251)),
                                protection == OSCAR_SHADOWED && mode() == MODE_TRAP};
  CHECK_LE(size, object.size);
  for (size_t i = 0; i < GRAVES; i++) {
    CHECK(!overlap(object, actor->graves[i]));
  }
  memset(start, object.byte, object.size);
  return object;
}

static void act_on(struct actor *actor, struct object *object) {
  const struct object old = *object;
  const size_t size = random_size(actor);
  if (old.start == NULL) {
    const size_t dice = random_below(&actor->seed, 4 * COUNT(allocators));
    const struct allocator *allocator = &allocators[dice < COUNT(allocators) ? dice : 0];
    *object = adopt(actor, allocator->allocate(size), size);
    CHECK_EQ((uintptr_t)object->start % allocator->alignment, 0);
    return;
  }
  CHECK(holds(old.start, old.size, old.byte));
  if (random_below(&actor->seed, 3) == 0) {
    char *start = realloc(old.start, size);
    CHECK(start != NULL && holds(start, size < old.size ? size : old.size, old.byte));
    *object = adopt(actor, start, size);
  } else {
    free(old.start);
    *object = (struct object){0};
  }
  if (object->start != old.start) {
    bury(actor, old);
  }
}

static void *act(void *argument) {
  struct actor *actor = argument;
  for (size_t step = 0; step < actor->steps; step++) {
    struct cell *cell = &cells[random_below(&actor->seed, CELLS)];
    if (!atomic_flag_test_and_set(&cell->taken)) {
      act_on(actor, &cell->object);
      atomic_flag_clear(&cell->taken);
    }
  }
  return NULL;
}

/* SEED THREADS STEPS */
SCENARIO(model) {
  static struct actor actors[MAX_THREADS];
  const size_t seed = next_number();
  const size_t threads = next_number();
  const size_t steps = next_number();
  CHECK(threads >= 1 && threads <= MAX_THREADS);
  pthread_t others[MAX_THREADS] = {0};
  for (size_t i = threads; i-- > 0;) {
    actors[i] = (struct actor){seed * MAX_THREADS + i, steps / threads, open_channel(), {{0}}};
    if (i > 0) {
      others[i] = start_thread(act, &actors[i]);
    }
  }
  act(&actors[0]);
  for (size_t i = 1; i < threads; i++) {
    join_thread(others[i]);
  }
  for (size_t i = 0; i < CELLS; i++) {
    const struct object object = cells[i].object;
    CHECK(holds(object.start, object.size, object.byte));
    for (size_t j = 0; j < i; j++) {
      CHECK(!overlap(object, cells[j].object));
    }
  }
}

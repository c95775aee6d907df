/* A dangling access faults, and nothing else does. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "heap/entry_points.h"
#include "support/memory.h"
#include "support/protocol.h"
#include "support/tasks.h"

static void free_and_check_revoked(char *object, size_t size) {
  CHECK_EQ(protection_of(object), OSCAR_SHADOWED);
  CHECK_EQ(protection_of(object + size - 1), OSCAR_SHADOWED);
  CHECK(readable(object) && readable(object + size - 1));
  free(object);
  settle();
  for (size_t offset = 0; offset < size; offset += PAGE) {
    CHECK(!readable(object + offset));
  }
  CHECK(!readable(object + size - 1));
  CHECK_EQ(protection_of(object), OSCAR_NOT_LIVE);
}

SCENARIO(read) {
  const char *object = dangling(next_number(), 'x');
  settle();
  die_reading(object, next_number());
}

SCENARIO(write) {
  char *object = dangling(next_number(), 'x');
  settle();
  die_writing(object, next_number());
}

SCENARIO(read_empty) {
  char *object = malloc(0);
  free(object);
  die_reading(object, 0);
}

SCENARIO(entry_point) {
  const struct allocator *allocator = NEXT_ROW(allocators);
  const struct releaser *releaser = NEXT_ROW(releasers);
  const size_t size = next_number();
  char *object = allocator->allocate(size);
  CHECK(object != NULL && (uintptr_t)object % allocator->alignment == 0);
  memset(object, 'x', size);
  releaser->release(object, size);
  die_writing(object, 8);
}

SCENARIO(every_size) {
  for (size_t size = 1; size < 40 * MIB; size += size < 2 * PAGE ? 1 : size / 9) {
    free_and_check_revoked(filled(size, 'x'), size);
  }
}

/* Slots lie at many offsets, and some of them straddle pages. */
SCENARIO(every_slot) {
  enum { OBJECTS = 300 };
  for (size_t size = 16; size <= 40 * KIB; size += size / 3) {
    char **objects = population(OBJECTS, size);
    for (size_t i = 0; i < OBJECTS; i += 2) {
      free_and_check_revoked(objects[i], size);
      objects[i] = NULL;
    }
    retire(objects, OBJECTS, size);
  }
}

SCENARIO(every_alignment) {
  for (size_t alignment = 8; alignment <= 16 * MIB; alignment *= 2) {
    const size_t sizes[] = {1, 100, alignment - 1, alignment, alignment + 1, 5000, 70000};
    for (size_t i = 0; i < COUNT(sizes); i++) {
      char *object = memalign(alignment, sizes[i]);
      CHECK(object != NULL && (uintptr_t)object % alignment == 0);
      free_and_check_revoked(object, sizes[i]);
    }
  }
}

static void *allocate_48(UNUSED void *unused) {
  return filled(48, 'x');
}

static void *free_it(void *object) {
  free(object);
  return NULL;
}

static void *read_it(void *object) {
  die_reading(object, 8);
}

SCENARIO(freed_by_another_thread) {
  char *object = filled(48, 'x');
  join_thread(start_thread(free_it, object));
  die_reading(object, 8);
}

SCENARIO(allocated_by_a_finished_thread) {
  char *object = join_thread(start_thread(allocate_48, NULL));
  CHECK(holds(object, 48, 'x'));
  free(object);
  settle();
  die_reading(object, 8);
}

SCENARIO(read_by_another_thread) {
  char *object = dangling(48, 'x');
  settle();
  join_thread(start_thread(read_it, object));
}

static atomic_bool reading;

static void *keep_reading(void *object) {
  while (((volatile char *)object)[8] == 'x') {
    reading = true;
  }
  fail("the reader saw other bytes", __FILE__, __LINE__);
}

/* The reader's TLB holds the page when it is revoked. */
SCENARIO(freed_under_a_reader) {
  char *object = filled(48, 'x');
  announce(object);
  const pthread_t reader = start_thread(keep_reading, object);
  while (!reading) {
  }
  free(object);
  settle();
  join_thread(reader);
}

SCENARIO(after_realloc) {
  const size_t size = next_number();
  char *old = filled(size, 'x');
  /* realloc may work in place, so grow the object until it has to move. */
  for (size_t grown = size * 4; grown < 4 * GIB; grown *= 4) {
    say(SUBJECT_SIZE "%zu\n", grown / 4);
    char *now = realloc(old, grown);
    CHECK(now != NULL && holds(now, size, 'x'));
    if (now != old) {
      settle();
      die_reading(old, 0);
    }
  }
  fail("realloc never moved the object", __FILE__, __LINE__);
}

SCENARIO(resized_then_freed) {
  char *object = filled(next_number(), 'x');
  object = realloc(object, next_number());
  CHECK(object != NULL);
  free(object);
  die_reading(object, 8);
}

SCENARIO(after_reuses) {
  const size_t reuses = next_number();
  const char *volatile old = dangling(48, 'x');
  for (size_t i = 0; i < reuses; i++) {
    const char *object = dangling(48, 'n');
    CHECK((uintptr_t)object / PAGE != (uintptr_t)old / PAGE);
  }
  CHECK_LE(stats().heap_bytes, 16 * MIB); /* so slots were reused */
  die_reading(old, 0);
}

SCENARIO(among_live) {
  const size_t count = next_number();
  need_guards_or_module();
  char **objects = population(count, 32);
  CHECK_EQ(stats().fallbacks, 0);
  CHECK_LE(mapping_count(), 65530 / 2);
  for (size_t i = 1; i < count; i += 997) {
    free_and_check_revoked(objects[i], 32);
    CHECK(holds(objects[i - 1], 32, byte_for(i - 1)));
  }
  free(objects[count - 1]);
  settle();
  die_reading(objects[count - 1], 8);
}

SCENARIO(neighbours) {
  enum { OBJECTS = 20000 };
  const size_t before = stats().heap_bytes;
  char **objects = population(OBJECTS, 16);
  CHECK_LE(stats().heap_bytes - before, OBJECTS * PAGE / 8); /* so they share physical pages */
  for (size_t i = 0; i < OBJECTS; i += 2) {
    free(objects[i]);
    objects[i] = filled(16, byte_for(i));
  }
  retire(objects, OBJECTS, 16);
}

SCENARIO(arithmetic) {
  char *volatile start = filled(48, 'x');
  char *volatile cursor = start + 40;
  free(start);
  CHECK_EQ(cursor - start, 40);
  CHECK(start + 48 > cursor);
  __builtin_prefetch(cursor);
  const char *volatile other = filled(48, 'y');
  CHECK(other != start);
}

SCENARIO(system_call) {
  const struct channel channel = open_channel();
  char *object = dangling(48, 'x');
  settle();
  CHECK(write(channel.ends[1], object, 48) == -1 && errno == EFAULT);
  notify(channel);
  CHECK(read(channel.ends[0], object, 1) == -1 && errno == EFAULT);
}

/* With munmap every hole costs a mapping, and there are more holes here than mappings. */
SCENARIO(scattered) {
  const size_t count = next_number();
  char **objects = population(count, 48);
  char **freed = calloc(count, sizeof *freed);
  CHECK(freed != NULL);
  for (size_t i = 0; i < count; i += 2) {
    freed[i] = objects[i];
    free(objects[i]);
    objects[i] = NULL;
  }
  char **newer = population(count / 2, 48);
  for (size_t i = 0; i < count; i += 2) {
    CHECK(!readable(freed[i]) || holds(freed[i], 48, byte_for(i)));
  }
  CHECK(!readable(freed[0]));
  /* The program can still make mappings of its own. */
  for (int i = 0; i < 5000; i++) {
    map_pages(PAGE, PROT_READ, MAP_SHARED);
  }
  retire(newer, count / 2, 48);
  retire(objects, count, 48);
}

/* What correct programs do, and some that are only nearly so. None of it may be reported. */
#include <malloc.h>
#include <oscar/bounds.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "compiler/objects.h"

static char *volatile saved;

static NOINLINE size_t sum_backwards(const char *end, size_t count) {
  size_t sum = (unsigned char)end[-1];
  for (const volatile char *at = end - 1; --count;) sum += *--at;
  return sum;
}

/* Objects of these sizes end with a page if anything does. */
SCENARIO(end_pointers) {
  static const size_t sizes[] = {1,    16,       48,        256,       1024,
                                 PAGE, 32 * KIB, 100 * KIB, 128 * KIB, 2 * MIB};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    for (size_t count = 0; count * sizes[i] < 2 * MIB && count < 600; count++) {
      char *object = count % 2 ? valloc(sizes[i]) : malloc(sizes[i]);
      memset(object, 1, sizes[i]);
      saved = object + sizes[i];
      CHECK_EQ(sum_backwards(saved, sizes[i]), sizes[i]);
      saved -= sizes[i];
      CHECK(saved == object);
    }
  }
}

SCENARIO(usable_size) {
  for (size_t size = 1; size < MIB; size += size / 3 + 1) {
    char *object = malloc(size);
    size_t usable = malloc_usable_size(object);
    CHECK_LE(size, usable);
    memset(object, 3, usable);
    object = realloc(object, 2 * usable);
    CHECK(holds(object, usable, 3));
    free(object);
  }
}

/* These pointers leave their object, but are never used there and never leave their function. */
SCENARIO(local_pointers) {
  int *array = calloc(100, sizeof *array), count = 100, stride = 7, sum = 0;
  HIDE(count);
  HIDE(stride);
  for (int *at = array + count - 1; at >= array; at--) *at = 1;
  for (int *at = array; at < array + count; at += stride) sum += *at;
  int *from_one = array - 1;
  for (int i = 1; i <= count; i++) sum += from_one[i];
  __builtin_prefetch(array + 1000);
  CHECK_EQ(sum, 115);
}

struct node {
  int kind;
  struct link {
    struct link *next;
  } link;
  long extra[8]; /* only in nodes of kind 1 */
};

static NOINLINE long weigh(struct link *link) {
  long weight = 0;
  for (; link; link = link->next) {
    struct node *node = (struct node *)((char *)link - offsetof(struct node, link));
    weight += node->kind ? node->extra[7] : 1;
  }
  return weight;
}

SCENARIO(short_structs) {
  struct link *first = NULL;
  for (int i = 0; i < 10; i++) {
    struct node *node = malloc(i % 2 ? sizeof *node : offsetof(struct node, extra));
    node->kind = i % 2;
    if (node->kind) node->extra[7] = 10;
    node->link.next = first;
    first = &node->link;
  }
  CHECK_EQ(weigh(first), 55);
}

static NOINLINE void add_arrays(short *to, const short *a, const short *b, size_t count) {
  for (size_t i = 0; i < count; i++) to[i] = (short)(a[count - 1 - i] + b[2 * i]);
}

static NOINLINE void point_at(char **pointers, char *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) pointers[i] = bytes + i + 1;
}

SCENARIO(optimised_loops) {
  for (size_t count = 1; count < 150; count++) {
    short *to = (short *)filled(2 * count, 0);
    add_arrays(to, (short *)filled(2 * count, 1), (short *)filled(4 * count - 2, 2), count);
    CHECK(holds(to, 2 * count, 3));
    char **pointers = malloc(count * sizeof *pointers), *bytes = malloc(count);
    point_at(pointers, bytes, count);
    CHECK(pointers[count - 1] == bytes + count);
  }
}

SCENARIO(growing_buffer) {
  char *buffer = malloc(1), *cursor = buffer;
  for (size_t size = 1; size < 300 * KIB; size += size / 50 + 1) {
    uintptr_t old = (uintptr_t)buffer;
    char *grown = realloc(buffer, size);
    if ((uintptr_t)grown != old) { /* or else the old pointer goes on, with its old bounds */
      cursor = grown + ((uintptr_t)cursor - old);
      buffer = grown;
    }
    while (cursor < buffer + size) *cursor++ = 5;
    CHECK_EQ(buffer[size - 1], 5);
  }
}

static NOINLINE void shift(char *volatile *pointer, long distance) {
  *pointer += distance;
}

SCENARIO(moved_by_distance) {
  char *old = malloc(40);
  uintptr_t address = (uintptr_t)old;
  saved = old + 8;
  char *moved = realloc(old, 4000);
  shift(&saved, (long)((uintptr_t)moved - address));
  *saved = 1;
  CHECK_EQ(moved[8], 1);
}

SCENARIO(integers) {
  char *object = filled(200, 4), *other = filled(8, 6);
  saved = (char *)((uintptr_t)object | 1UL << 60);
  CHECK_EQ(((char *)((uintptr_t)saved << 8 >> 8))[199], 4);
  CHECK_EQ(((char *)(((uintptr_t)object + 63) & ~63UL))[100], 4);
  uintptr_t distance = (uintptr_t)other - (uintptr_t)object;
  HIDE(distance);
  CHECK_EQ(*(char *)((uintptr_t)object + distance), 6);
}

SCENARIO(other_memory) {
  static char global[100];
  char local[100],
      *places[] = {global, local, map_pages(PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE)};
  for (size_t i = 0; i < COUNT(places); i++) {
    saved = places[i];
    memset(saved, 1, 100);
    CHECK_EQ(sum_backwards(saved + 100, 100), 100);
  }
}

SCENARIO(masked_word) {
  for (size_t size = 1; size < 40; size++) {
    const uint32_t *words = (uint32_t *)filled(size, 1);
    CHECK_EQ(words[(size - 1) / 4] & 0xff, 1);
  }
}

static jmp_buf jump;

SCENARIO(long_jump) {
  char *middle = filled(64, 9) + 32;
  if (!setjmp(jump)) longjmp(jump, 1);
  CHECK_EQ(middle[-32] + middle[31], 18);
}

static inline OSCAR_UNCHECKED char *from_one(char *array) {
  KEEP(*(volatile char *)(array + 24));
  return array - 1;
}

SCENARIO(exempt) {
  filled(20, 1);
  char *array = from_one(filled(20, 7));
  CHECK_EQ(array[1] + array[20], 14);
}

/* Every byte of an object passes, through any mix of calls, while other threads do the same. */
static void *exercise(void *seed) {
  uint64_t state = (uintptr_t)seed;
  struct {
    char *bytes;
    size_t size;
  } objects[64] = {0};
  for (int step = 0; step < 6000; step++) {
    __typeof__(*objects) *object = &objects[random_below(&state, COUNT(objects))];
    size_t size = 1 + random_below(&state, (size_t)1 << random_below(&state, 19));
    if (random_below(&state, 2)) {
      object->bytes = realloc(object->bytes, size);
    } else {
      free(object->bytes);
      object->bytes = memalign((size_t)8 << random_below(&state, 8), size);
    }
    object->size = size;
    CHECK_EQ(malloc_usable_size(object->bytes), size);
    size_t middle = random_below(&state, size + 1);
    char *volatile inside = object->bytes + middle;
    inside[-(long)middle] = inside[size - middle - 1] = 1;
  }
  return NULL;
}

SCENARIO(threads) {
  pthread_t threads[3];
  for (size_t i = 0; i < COUNT(threads); i++) {
    CHECK_EQ(pthread_create(&threads[i], NULL, exercise, (void *)(i + 1)), 0);
  }
  for (size_t i = 0; i < COUNT(threads); i++) CHECK_EQ(pthread_join(threads[i], NULL), 0);
}

/* Accesses and pointers that leave their object. */
#include <dlfcn.h>
#include <malloc.h>
#include <oscar/bounds.h>
#include <oscar/pool.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/objects.h"

static long next_offset(void) {
  return strtol(next_word(), NULL, 0);
}

/* With live neighbours, so that nothing but a check can notice. */
static char *victim(size_t size) {
  population(8, size);
  char *object = filled(size, 1);
  population(8, size);
  announce_biased(object);
  return object;
}

static NOINLINE void touch(char *object, long offset, bool write) {
  if (write) {
    object[offset] = 2;
  } else {
    KEEP(object[offset]);
  }
}

static void touch_as_told(char *object) {
  long offset = next_offset();
  touch(object, offset, !strcmp(next_word(), "write"));
  SURVIVED();
}

SCENARIO(index) {
  touch_as_told(victim(next_number()));
}

SCENARIO(into_neighbour) {
  char *neighbour = filled(48, 1), *object = victim(48);
  long distance = (long)((uintptr_t)neighbour - (uintptr_t)object);
  touch(object, distance, true);
  SURVIVED();
}

SCENARIO(made_by) {
  const char *how = next_word();
  void *object = NULL;
  if (!strcmp(how, "calloc")) object = calloc(5, 8);
  if (!strcmp(how, "memalign")) object = memalign(256, 40);
  if (!strcmp(how, "valloc")) object = valloc(40);
  if (!strcmp(how, "strdup")) object = strdup("a string of thirty-nine characters, all");
  if (!strcmp(how, "growing")) object = realloc(filled(34, 1), 40);
  if (!strcmp(how, "shrinking")) object = realloc(filled(46, 1), 40);
  announce_biased(object);
  touch(object, 39, true);
  touch(object, 40, true);
  SURVIVED();
}

/* Many of them would end with their page, or start with it. */
SCENARIO(page_edge) {
  size_t size = next_number();
  char *object = NULL;
  for (int i = 0; i < 5000 && (i < 10 || (uintptr_t)object % PAGE); i++) object = filled(size, 1);
  population(8, size);
  announce_biased(object);
  long offset = next_offset();
  touch(offset < 0 ? object : object + size, offset, true);
  SURVIVED();
}

struct record {
  long first, second, third;
};

static NOINLINE void set_fields(struct record *record) {
  record->first = 1;
  KEEP(0);
  record->second = 2;
  KEEP(0);
  record->third = 3;
}

SCENARIO(field) {
  set_fields((struct record *)victim(20));
  SURVIVED();
}

/* The optimiser keeps them apart and in order, and one test stands for both. */
static NOINLINE long add_fields(const struct record *record) {
  return record->first + *(const int *)&record->third;
}

SCENARIO(merged_field) {
  KEEP(add_fields((struct record *)victim(16)));
  SURVIVED();
}

/* Only an aligned read may end in the padding. */
SCENARIO(last_word) {
  char *object = victim(10);
  volatile int *word = (int *)(object + next_offset());
  HIDE(word);
  *word += 1;
  SURVIVED();
}

SCENARIO(header) {
  long *object = (long *)victim(32);
  object[3] = 1;
  KEEP(0);
  object[-1] = 1;
  KEEP(0);
  SURVIVED();
}

SCENARIO(upward) {
  for (volatile int *at = (int *)victim(40); at; at++) *at = 0;
}

SCENARIO(downward) {
  volatile int *end = (int *)(victim(40) + 40);
  HIDE(end);
  for (volatile int *at = end; at;) *--at = 0;
}

SCENARIO(vectorised) {
  int *object = (int *)victim(4000), count = 1001;
  HIDE(count);
  for (int i = 0; i < count; i++) object[i] += i;
  KEEP(object);
  SURVIVED();
}

static NOINLINE __attribute__((target("avx2"))) void set_chosen(int *restrict to,
                                                                const int *restrict chosen,
                                                                int count) {
  for (int i = 0; i < count; i++) {
    if (chosen[i]) to[i] = i;
  }
}

SCENARIO(masked) {
  if (!__builtin_cpu_supports("avx2")) skip("this processor has no AVX2");
  int *object = (int *)victim(400), chosen[256] = {[3] = 1, [99] = 1}, count = COUNT(chosen);
  HIDE(count);
  set_chosen(object, chosen, count);
  say("lanes that are off pass\n");
  chosen[99] = 0;
  chosen[101] = 1;
  set_chosen(object, chosen, count);
  SURVIVED();
}

static NOINLINE __attribute__((target("avx512f,avx512vl"))) void scatter(int *restrict to,
                                                                         const int *restrict places,
                                                                         int count) {
#pragma clang loop vectorize_width(16)
  for (int i = 0; i < count; i++) {
    if (places[i]) to[places[i]] = i;
  }
}

SCENARIO(scattered) {
  if (!__builtin_cpu_supports("avx512vl")) skip("this processor has no AVX-512");
  int *object = (int *)victim(400), places[256] = {[3] = 99, [70] = 5000}, count = COUNT(places);
  HIDE(count);
  scatter(object, places, count);
  SURVIVED();
}

SCENARIO(chosen) {
  char *big = filled(100, 1), *small = victim(20), *at = big;
  int rounds = 4;
  HIDE(rounds);
  for (int i = 0; i < rounds; i++) {
    at = i == 2 ? small + 10 : at + 10;
    touch(big, 0, false);
    *(volatile char *)at = 1;
  }
  SURVIVED();
}

SCENARIO(atomic) {
  __atomic_fetch_add((long *)victim(16) + 2, 1, __ATOMIC_SEQ_CST);
  SURVIVED();
}

static char *volatile saved;

static NOINLINE char *moved(char *object, long offset) {
  return object + offset;
}

SCENARIO(escape) {
  char *object = victim(48);
  long offset = next_offset();
  const char *how = next_word();
  if (!strcmp(how, "stored")) saved = object + offset;
  if (!strcmp(how, "passed")) readable(object + offset);
  if (!strcmp(how, "returned")) KEEP(moved(object, offset));
  SURVIVED();
}

static OSCAR_UNCHECKED void exempt_caller(char *object) {
  KEEP(object[50]);
  say("the exempt function passes\n");
  KEEP(((struct record *)object)->third);
  touch(object, 48, true);
}

SCENARIO(called_by_exempt) {
  exempt_caller(victim(48));
  SURVIVED();
}

SCENARIO(pool) {
  __typeof__(oscar_pool_map) *map = dlsym(RTLD_DEFAULT, "oscar_pool_map");
  __typeof__(oscar_shadow) *shadow = dlsym(RTLD_DEFAULT, "oscar_shadow");
  size_t size = next_number();
  char *pool = map(4 * MIB), *object = shadow(pool + 64, size);
  CHECK(object && shadow(pool + 64 + size, 16));
  announce_biased(object);
  saved = object + size + 1; /* only accesses count */
  touch(pool, (long)size + 100, true);
  touch(object + size, -1, true);
  touch_as_told(object);
}

SCENARIO(after_free) {
  char *object = dangling(48, 1);
  announce(object);
  touch(object, 8, false);
  SURVIVED();
}

/* Each misuse. Every scenario ends in a report. */
#include <stdlib.h>

#include "pool/pools.h"

enum { OFFSET = 104, SIZE = 48 };

static char *live_shadow(void) {
  return shadow_filled(new_pool(MIB) + OFFSET, SIZE, 'o');
}

/* The slot has a new owner by the time that the old one uses it. */
static char *stale_shadow(size_t size) {
  char *canonical = new_pool(OFFSET + size) + OFFSET;
  char *stale = shadow_filled(canonical, size, 'o');
  unshadow(stale, canonical);
  shadow_filled(canonical, size, 'n');
  return stale;
}

static char *announced(char *address) {
  announce(address);
  return address;
}

/* SIZE OFFSET */
SCENARIO(read) {
  const char *stale = stale_shadow(next_number());
  die_reading(stale, next_number());
}

SCENARIO(write) {
  char *stale = stale_shadow(next_number());
  die_writing(stale, next_number());
}

SCENARIO(read_after_range) {
  char *alias = live_shadow();
  CHECK_EQ(oscar_unshadow_range((char *)oscar_canonical(alias) - OFFSET, MIB), 0);
  die_reading(alias, 0);
}

SCENARIO(read_after_unmap) {
  char *alias = live_shadow();
  oscar_pool_unmap((char *)oscar_canonical(alias) - OFFSET);
  die_reading(alias, 0);
}

static void shadow_it(char *address, size_t size) {
  oscar_shadow(address, size);
}

static void unshadow_range(char *address, size_t size) {
  oscar_unshadow_range(address, size);
}

static void unshadow_it(char *address, UNUSED size_t size) {
  oscar_unshadow(address);
}

static void unmap_it(char *address, UNUSED size_t size) {
  oscar_pool_unmap(address);
}

static void free_it(char *address, UNUSED size_t size) {
  free(address);
}

static char *dead_shadow(void) {
  return stale_shadow(SIZE);
}

static char *heap_object(void) {
  return filled(SIZE, 'h');
}

static char *global(void) {
  static char bytes[SIZE];
  return bytes;
}

static char *small_pool(void) {
  return new_pool(PAGE);
}

static char *unmapped_pool(void) {
  char *pool = small_pool();
  oscar_pool_unmap(pool);
  return pool;
}

/* A pool with a live shadow of 64 bytes at offset 4064, which is in two pages. */
static char *busy_pool(void) {
  char *pool = new_pool(MIB);
  shadow(pool + 4064, 64);
  return pool;
}

/* CALL PLACE OFFSET SIZE */
SCENARIO(misuse) {
  static const struct {
    const char *name;
    void (*run)(char *address, size_t size);
  } calls[] = {{"shadow", shadow_it},
               {"unshadow_range", unshadow_range},
               {"unshadow", unshadow_it},
               {"pool_unmap", unmap_it},
               {"free", free_it}};
  static const struct {
    const char *name;
    char *(*make)(void);
  } places[] = {{"live", live_shadow}, {"dead", dead_shadow}, {"heap", heap_object},
                {"global", global},    {"pool", small_pool},  {"unmapped", unmapped_pool},
                {"busy", busy_pool}};
  void (*call)(char *, size_t) = NEXT_ROW(calls)->run;
  char *place = announced(NEXT_ROW(places)->make());
  const size_t offset = next_number();
  call(place + offset, next_number());
}

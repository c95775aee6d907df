#include "pool/pools.h"

#include <string.h>

char *new_pool(size_t size) {
  char *pool = oscar_pool_map(size);
  CHECK(pool != NULL);
  return pool;
}

char *shadow(char *canonical, size_t size) {
  char *alias = oscar_shadow(canonical, size);
  CHECK(alias != NULL && alias != canonical);
  CHECK_EQ((uintptr_t)alias % PAGE, (uintptr_t)canonical % PAGE);
  return alias;
}

char *shadow_filled(char *canonical, size_t size, int byte) {
  return memset(shadow(canonical, size), byte, size);
}

void unshadow(char *alias, const char *canonical) {
  CHECK_EQ(oscar_unshadow(alias), canonical);
}

void check_live(const char *alias, const char *canonical, size_t size) {
  CHECK_EQ(oscar_canonical(alias), canonical);
  CHECK_EQ(oscar_canonical(alias + size - 1), canonical + size - 1);
  CHECK_EQ(oscar_shadow_of(canonical), alias);
  CHECK_EQ(oscar_shadow_of(canonical + size - 1), alias + size - 1);
}

void check_dead(const char *alias, size_t size) {
  for (size_t offset = 0; offset < size; offset += PAGE) {
    CHECK(!readable(alias + offset));
  }
  CHECK(!readable(alias + size - 1));
  CHECK(oscar_canonical(alias) == NULL && oscar_canonical(alias + size - 1) == NULL);
}

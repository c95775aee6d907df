/* What each call does when it is used correctly. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "pool/pools.h"

static void check_refused(size_t size, int error) {
  errno = 0;
  CHECK(oscar_pool_map(size) == NULL);
  CHECK_EQ(errno, error);
}

SCENARIO(mapping) {
  static const size_t sizes[] = {1, PAGE, PAGE + 1, 2 * MIB, 33 * MIB + 5, OSCAR_POOL_SIZE_MAX};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    char *pool = new_pool(sizes[i]);
    CHECK_EQ((uintptr_t)pool % OSCAR_POOL_ALIGNMENT, 0);
    char *last_page = pool + (sizes[i] - 1) / PAGE * PAGE;
    CHECK(holds(pool, PAGE, 0) && holds(last_page, PAGE, 0));
    char *alias = shadow_filled(last_page, PAGE, 'p');
    CHECK(holds(last_page, PAGE, 'p'));
    oscar_pool_unmap(pool);
    check_dead(alias, PAGE);
    CHECK(!readable(pool) && oscar_shadow_of(last_page) == NULL);
  }
  oscar_pool_unmap(NULL);
  check_refused(0, EINVAL);
  check_refused(OSCAR_POOL_SIZE_MAX + 1, ENOMEM);
  check_refused(SIZE_MAX, ENOMEM);
}

/* OFFSET SIZE: a range between two neighbours, through two lives. */
SCENARIO(range) {
  const size_t offset = next_number();
  const size_t size = next_number();
  char *canonical = new_pool(offset + size + 1) + offset;
  char *before = shadow_filled(canonical - 1, 1, '<');
  char *after = shadow_filled(canonical + size, 1, '>');

  char *first = shadow_filled(canonical, size, 'a');
  CHECK(holds(canonical, size, 'a'));
  check_live(first, canonical, size);
  CHECK_EQ(oscar_canonical(first + size / 2), canonical + size / 2);
  CHECK_EQ(oscar_shadow_of(canonical + size / 2), first + size / 2);
  unshadow(first, canonical);
  check_dead(first, size);
  CHECK(oscar_shadow_of(canonical) == NULL && oscar_shadow_of(canonical + size - 1) == NULL);

  memset(canonical, 'b', size);
  char *second = shadow(canonical, size);
  CHECK(holds(second, size, 'b'));
  check_dead(first, size);
  check_live(before, canonical - 1, 1);
  check_live(after, canonical + size, 1);
  CHECK(*before == '<' && *after == '>');
}

SCENARIO(other_addresses) {
  char *canonical = new_pool(MIB) + 100;
  char *alias = shadow(canonical, 48);
  char local = 0;
  char *object = filled(48, 'm');
  const char *strangers[] = {NULL,           &local,     object,        (char *)UINTPTR_MAX,
                             alias - 1,      alias + 48, canonical - 1, canonical + 48,
                             canonical + MIB};
  for (size_t i = 0; i < COUNT(strangers); i++) {
    CHECK(oscar_canonical(strangers[i]) == NULL && oscar_shadow_of(strangers[i]) == NULL);
  }
  CHECK(oscar_canonical(canonical) == NULL && oscar_shadow_of(alias) == NULL);
  free(object);
}

SCENARIO(keeps_errno) {
  errno = EDOM;
  char *pool = new_pool(MIB);
  unshadow(shadow(pool, 48), pool);
  check_live(shadow(pool, 5000), pool, 5000);
  CHECK(oscar_canonical(pool) == NULL && oscar_unshadow_range(pool, MIB) == 0);
  oscar_pool_unmap(pool);
  CHECK_EQ(errno, EDOM);
}

SCENARIO(every_byte_of_a_page) {
  static char *aliases[PAGE];
  char *pool = new_pool(PAGE);
  for (size_t i = 0; i < PAGE; i++) {
    aliases[i] = shadow_filled(pool + i, 1, byte_for(i));
  }
  for (size_t i = 0; i < PAGE; i++) {
    check_live(aliases[i], pool + i, 1);
    CHECK(holds(aliases[i], 1, byte_for(i)));
    unshadow(aliases[i], pool + i);
    check_dead(aliases[i], 1);
  }
}

/* SIZE COUNT: a region of that many objects is reset three times, all but its first and last. */
SCENARIO(region) {
  const size_t size = next_number();
  const size_t count = next_number();
  char *pool = new_pool(size * count);
  char **aliases = calloc(count, sizeof *aliases);
  CHECK(aliases != NULL);
  char *last = pool + (count - 1) * size;
  aliases[0] = shadow(pool, size);
  aliases[count - 1] = shadow(last, size);
  for (int round = 0; round < 3; round++) {
    for (size_t i = 1; i < count - 1; i++) {
      aliases[i] = shadow_filled(pool + i * size, size, 'a' + round);
    }
    unshadow(aliases[2], pool + 2 * size);
    CHECK_EQ(oscar_unshadow_range(pool + 1, 0), 0);
    CHECK_EQ(oscar_unshadow_range(pool + size, (count - 2) * size), 0);
    for (size_t i = 1; i < count - 1; i++) {
      check_dead(aliases[i], size);
      CHECK(oscar_shadow_of(pool + i * size) == NULL);
    }
    CHECK(holds(pool + size, (count - 2) * size, 'a' + round));
    CHECK_EQ(oscar_unshadow_range(pool + size, (count - 2) * size), 0);
    check_live(aliases[0], pool, size);
    check_live(aliases[count - 1], last, size);
    CHECK(holds(aliases[0], size, 0) && holds(aliases[count - 1], size, 0));
  }
}

SCENARIO(system_calls) {
  char *pool = new_pool(MIB);
  char *alias = shadow(pool + PAGE - 2, 5);
  int ends[2];
  CHECK(pipe(ends) == 0 && write(ends[1], "hello", 5) == 5 && read(ends[0], alias, 5) == 5);
  CHECK_EQ(memcmp(pool + PAGE - 2, "hello", 5), 0);
  unshadow(alias, pool + PAGE - 2);
  CHECK(write(ends[1], alias, 5) == -1 && errno == EFAULT);
}

/* The only pointer to a freed heap object is in a pool, so the sweep has to look there. */
static NOINLINE void keep_only_in(char **slot) {
  *slot = dangling(48, 'o');
}

SCENARIO(pools_are_roots) {
  char **slot = (char **)shadow(new_pool(64 * MIB) + 40 * MIB, sizeof *slot);
  keep_only_in(slot);
  for (int round = 0; round < 4; round++) {
    churn(48, 2000);
    CHECK_EQ(sweep(), 0);
  }
  char **objects = population(10000, 48);
  for (size_t i = 0; i < 10000; i++) {
    CHECK(objects[i] != *slot);
  }
  CHECK(!readable(*slot) || holds(*slot, 48, 'o'));
}

SCENARIO(no_address_space) {
  enum { SIZE = 64, MOST = 1 << 20 };
  char *pool = new_pool((size_t)SIZE * MOST);
  struct rlimit old;
  CHECK_EQ(getrlimit(RLIMIT_AS, &old), 0);
  set_limit(RLIMIT_AS, proc_bytes("/proc/self/status", "VmSize:") + 256 * MIB);
  check_refused(GIB, ENOMEM);

  size_t count = 0;
  errno = 0;
  while (oscar_shadow(pool + count * SIZE, SIZE) != NULL) {
    CHECK_LE(++count, MOST - 1);
  }
  CHECK_EQ(errno, ENOMEM);
  char *refused = pool + count * SIZE;
  CHECK(oscar_shadow_of(refused) == NULL);

  set_limit(RLIMIT_AS, old.rlim_cur);
  check_live(shadow(refused, SIZE), refused, SIZE);
  CHECK_EQ(oscar_unshadow_range(pool, (size_t)SIZE * MOST), 0);
}

/* With backend=unmap each hole in a view costs a mapping, so revocation fails in the end. */
SCENARIO(no_mappings) {
  const size_t count = 2 * mapping_limit() + 2;
  if (count > 300000) {
    skip("vm.max_map_count is too high to reach");
  }
  char *pool = new_pool(count * PAGE);
  for (size_t i = 0; i < count; i++) {
    shadow(pool + i * PAGE, 8);
  }
  char *stuck = pool;
  errno = 0;
  for (; oscar_unshadow(oscar_shadow_of(stuck)) != NULL; stuck += 2 * PAGE) {
    CHECK_LE(stuck + 4 * PAGE, pool + count * PAGE);
  }
  CHECK_EQ(errno, ENOMEM);
  char *alias = oscar_shadow_of(stuck);
  check_live(alias, stuck, 8);
  CHECK(readable(alias));

  for (char *between = pool + PAGE; between < stuck; between += 2 * PAGE) {
    unshadow(oscar_shadow_of(between), between);
  }
  unshadow(alias, stuck);
  check_dead(alias, 8);
}

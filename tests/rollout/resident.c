/* rss_limit, and the figures that Oscar gives for memory. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <oscar/pool.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "support/memory.h"
#include "support/tasks.h"

/* Unchecked, the shadows of these would show as 1.5 GiB. */
enum { OBJECTS = 400000, SIZE = 48, STRIDE = 7919 };
#define LIMIT (512 * MIB)

static char **objects;
static int status_file = -1;

static size_t rss(void) {
  return proc_bytes("/proc/self/status", "VmRSS:");
}

static size_t peak_rss(void) {
  char text[4096] = {0};
  const int file = status_file >= 0 ? status_file : open("/proc/self/status", O_RDONLY);
  CHECK(pread(file, text, sizeof text - 1, 0) > 0 && strstr(text, "VmHWM:") != NULL);
  return strtoull(strstr(text, "VmHWM:") + strlen("VmHWM:"), NULL, 10) * KIB;
}

static void check_peak(size_t limit) {
  say("peak RSS %zu MiB\n", peak_rss() / MIB);
  CHECK_LE(peak_rss(), limit);
  CHECK_EQ(stats().fallbacks, 0);
}

/* Touches every page table, in the order that makes RSS grow fastest. */
static void *read_all(void *unused UNUSED) {
  for (size_t i = 0; i < OBJECTS / 4; i++) {
    const size_t index = i * STRIDE % OBJECTS;
    CHECK(objects[index] == NULL || holds(objects[index], SIZE, byte_for(index)));
  }
  return NULL;
}

SCENARIO(unlimited) {
  objects = population(OBJECTS, SIZE);
  CHECK_LE(2 * LIMIT, rss());
}

SCENARIO(still_traps) {
  char *early = filled(SIZE, 'e');
  objects = population(OBJECTS, SIZE);
  free(early);
  settle();
  read_all(NULL);
  for (size_t i = 0; i < OBJECTS; i += 1000) {
    char *object = objects[i];
    objects[i] = NULL;
    free(object);
    settle();
    CHECK(!readable(object));
  }
  read_all(NULL);
  check_peak(LIMIT);
  die_reading(early, 0);
}

SCENARIO(small_limit) {
  objects = population(OBJECTS / 4, SIZE);
  check_peak(32 * MIB);
}

/* These threads never call malloc. */
SCENARIO(readers) {
  objects = population(OBJECTS, SIZE);
  const pthread_t first = start_thread(read_all, NULL);
  join_thread(start_thread(read_all, NULL));
  join_thread(first);
  check_peak(LIMIT);
}

static void nap(uint64_t *seed UNUSED) {
  CHECK_EQ(poll(NULL, 0, 20), 0);
  CHECK_EQ(raw_syscall(SYS_poll, 0, 0, 20, 0), 0);
}

SCENARIO(sleepers) {
  start_background(nap);
  objects = population(OBJECTS, SIZE);
  read_all(NULL);
  stop_background();
  check_peak(LIMIT);
}

/* The kernel does the reading, in a call that counts as sleep. */
SCENARIO(read_by_the_kernel) {
  start_background(nap);
  objects = population(OBJECTS, SIZE);
  const int file = memfd_create("sink", 0);
  struct iovec parts[512];
  for (size_t i = 0; i < OBJECTS / 4; i++) {
    parts[i % COUNT(parts)] = (struct iovec){objects[i * STRIDE % OBJECTS], SIZE};
    if (i % COUNT(parts) == COUNT(parts) - 1) {
      CHECK_EQ(writev(file, parts, COUNT(parts)), COUNT(parts) * SIZE);
    }
  }
  stop_background();
  check_peak(LIMIT);
}

static void read_in_child(void) {
  read_all(NULL);
  check_peak(LIMIT);
}

SCENARIO(child_reads) {
  objects = population(OBJECTS, SIZE);
  in_child(read_in_child);
  check_peak(LIMIT);
}

/* A fork and a sweep read the canonical pages, which then count too. */
SCENARIO(whole_heap_is_read) {
  enum { BIG = 3000, BIG_OBJECTS = 60000 };
  objects = population(BIG_OBJECTS, BIG);
  for (size_t round = 0; round < 6; round++) {
    for (size_t i = 0; i < BIG_OBJECTS / 3 + round * 2000; i++) {
      CHECK_EQ(*objects[i], (char)byte_for(i));
      free(filled(SIZE, 0));
    }
    if (round % 3 == 0) {
      in_child(settle);
    } else {
      CHECK_EQ(sweep(), 0);
    }
  }
  check_peak(256 * MIB);
}

SCENARIO(without_proc) {
  status_file = open("/proc/self/status", O_RDONLY);
  enter_jail();
  filled(200 * MIB, 1);
  objects = population(OBJECTS, SIZE);
  read_all(NULL);
  check_peak(LIMIT);
}

SCENARIO(pooled) {
  __typeof__(oscar_pool_map) *map = dlsym(RTLD_DEFAULT, "oscar_pool_map");
  __typeof__(oscar_shadow) *shadow = dlsym(RTLD_DEFAULT, "oscar_shadow");
  __typeof__(oscar_unshadow) *unshadow = dlsym(RTLD_DEFAULT, "oscar_unshadow");
  char *pool = map((size_t)OBJECTS * SIZE);
  objects = calloc(OBJECTS, sizeof *objects);
  CHECK(pool != NULL && objects != NULL);
  for (size_t i = 0; i < OBJECTS; i++) {
    objects[i] = shadow(pool + i * SIZE, SIZE);
    CHECK(objects[i] != NULL);
    memset(objects[i], byte_for(i), SIZE);
  }
  char *first = objects[0];
  objects[0] = NULL;
  CHECK(unshadow(first) == pool);
  read_all(NULL);
  check_peak(LIMIT);
  die_reading(first, 0);
}

/* Dropping a private page would lose its contents. */
SCENARIO(private_pages_stay) {
  enum { EVERY = 500 };
  static char *others[OBJECTS / 4 / EVERY];
  for (size_t i = 0; i < OBJECTS / 4; i++) {
    filled(SIZE, 's');
    if (i % EVERY == 0) {
      others[i / EVERY] = i / EVERY % 2 ? valloc(PAGE) : malloc(40 * KIB);
      memset(others[i / EVERY], 'p', PAGE);
    }
  }
  for (size_t i = 0; i < COUNT(others); i++) {
    CHECK(holds(others[i], PAGE, 'p'));
  }
  check_peak(32 * MIB);
}

/* ---- The spill ---- */

static void allocate_until(enum oscar_protection wanted) {
  for (int i = 0; protection_of(filled(SIZE, 's')) != wanted; i++) {
    CHECK_LE(i, OBJECTS);
  }
}

SCENARIO(spills) {
  char *ballast = filled(64 * MIB, 'b');
  allocate_until(OSCAR_QUARANTINED);
  check_protected(SIZE, 10000);
  CHECK(stats().over_rss_limit > 10000 && stats().over_rss_limit == stats().fallbacks);
  free(ballast);
  allocate_until(OSCAR_SHADOWED);
}

/* The kernel won't drop locked pages. */
SCENARIO(locked) {
  if (geteuid() != 0 || mlockall(MCL_FUTURE) != 0) {
    skip("locking this much memory needs root");
  }
  allocate_until(OSCAR_QUARANTINED);
  population(OBJECTS / 20, SIZE);
  CHECK_LE(peak_rss(), 128 * MIB);
}

SCENARIO(strict_sandbox) {
  if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0) {
    skip("a filter is in place already");
  }
  for (volatile long i = 0; i < 50000000; i++) {
  }
  raw_syscall(SYS_exit, 0, 0, 0, 0);
}

/* ---- With no limit ---- */

SCENARIO(unused_shadows) {
  const size_t before = rss();
  objects = population(OBJECTS / 4, SIZE);
  CHECK_LE(rss(), before + OBJECTS / 4 * (PAGE + PAGE / 16));
  retire(objects, OBJECTS / 4, SIZE);
  churn(SIZE, 20000);
  say("RSS grew by %zu MiB\n", (rss() - before) / MIB);
  CHECK_LE(rss(), before + (mode() == MODE_BATCH ? 100 : 8) * MIB);
}

static size_t figure(const char *name) {
  int (*mallctl)(const char *, void *, size_t *, void *, size_t) = dlsym(RTLD_DEFAULT, "mallctl");
  size_t value = 0;
  size_t size = sizeof value;
  CHECK_EQ(mallctl(name, &value, &size, NULL, 0), 0);
  CHECK_EQ(mallctl(name, &value, &size, &value, size), EPERM);
  CHECK_EQ(mallctl("no.such.name", &value, &size, NULL, 0), ENOENT);
  return value;
}

SCENARIO(real_figures) {
  const size_t real = OBJECTS / 4 * (SIZE + sizeof *objects);
  objects = population(OBJECTS / 4, SIZE);
  const struct mallinfo2 info = mallinfo2();
  CHECK(real <= info.uordblks && info.uordblks <= real + real / 2);
  CHECK(info.uordblks <= info.arena && info.arena <= 2 * real);
  if (dlsym(RTLD_DEFAULT, "oscar_preloaded") != NULL) {
    CHECK_LE(real, figure("stats.allocated"));
    CHECK_LE(figure("stats.allocated"), figure("stats.active"));
    CHECK_LE(figure("stats.active"), figure("stats.resident"));
    CHECK_LE(figure("stats.resident"), 2 * real);
  }
}

SCENARIO(lingering_counts) {
  const size_t before = mallinfo2().arena;
  churn(MIB, 8);
  CHECK_LE(before + 8 * MIB, mallinfo2().arena);
  CHECK_LE(mallinfo2().uordblks, MIB);
}

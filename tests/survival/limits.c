/* Programs that limit, use up or have plans for the resources that Oscar needs too. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/memory.h"
#include "support/tasks.h"

static void use_heap(void) {
  static const size_t sizes[] = {24, 700, 9000, 50000, LARGE};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    retire(population(MIB / (sizes[i] + 200), sizes[i]), MIB / (sizes[i] + 200), sizes[i]);
    check_protected(sizes[i], 100);
  }
}

static void use_heap_and_fork(void) {
  char **objects = population(1000, 48);
  use_heap();
  in_child(use_heap);
  retire(objects, 1000, 48);
}

static void limit_from_arguments(void) {
  static const struct {
    const char *name;
    int resource;
  } resources[] = {{"as", RLIMIT_AS},
                   {"data", RLIMIT_DATA},
                   {"stack", RLIMIT_STACK},
                   {"fsize", RLIMIT_FSIZE},
                   {"nofile", RLIMIT_NOFILE}};
  const int resource = NEXT_ROW(resources)->resource;
  const size_t mebibytes = next_number();
  set_limit(resource, mebibytes == SIZE_MAX ? RLIM_INFINITY : mebibytes * MIB);
}

/* RESOURCE MEBIBYTES SUBJECT SCENARIO..., where -1 is unlimited. */
SCENARIO(limit_before) {
  limit_from_arguments();
  exec_rest();
}

SCENARIO(limit_after) {
  churn(48, 20000);
  limit_from_arguments();
  use_heap_and_fork();
}

/* Needs an address space of 512 MiB. Shadows for all these objects would take 1.2 GiB. */
static void use_half_the_space(void) {
  char **objects = population(300000, 48);
  CHECK_EQ(munmap(map_pages(256 * MIB, PROT_NONE, MAP_PRIVATE), 256 * MIB), 0);
  free(filled(200 * MIB, 'l'));
  use_heap_and_fork();
  retire(objects, 300000, 48);
}

SCENARIO(half_the_space) {
  use_half_the_space();
}

SCENARIO(half_the_space_after_limit) {
  churn(48, 20000);
  set_limit(RLIMIT_AS, 512 * MIB);
  use_half_the_space();
}

SCENARIO(out_of_memory) {
  const size_t size = next_number();
  set_limit(RLIMIT_AS, proc_bytes("/proc/self/status", "VmSize:") + 64 * MIB);
  for (int round = 0; round < 2; round++) {
    void **list = NULL;
    size_t total = 0;
    for (void **node = NULL; (node = malloc(size)) != NULL; list = node, total += size) {
      *node = list;
    }
    CHECK_EQ(errno, ENOMEM);
    CHECK_LE(16 * MIB, total);
    while (list != NULL) {
      void **node = list;
      list = *node;
      *node = NULL;
      free(node);
    }
  }
}

SCENARIO(no_descriptors) {
  const int out = fcntl(STDOUT_FILENO, F_DUPFD, 500);
  const int err = fcntl(STDERR_FILENO, F_DUPFD, 501);
  CHECK(out == 500 && err == 501);
  CHECK(close_range(0, 499, 0) == 0 && close_range(502, ~0U, 0) == 0);
  use_heap_and_fork();
  CHECK_EQ(sweep(), 0);
  for (int descriptor = 0; descriptor < 500; descriptor++) {
    CHECK_EQ(fcntl(descriptor, F_GETFD), -1);
  }
  CHECK(dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0);
  char *object = dangling(LARGE, 'x');
  settle();
  die_reading(object, 8);
}

SCENARIO(mlockall) {
  char *early = filled(48, 'x');
  if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0 || geteuid() != 0) {
    skip("locking a whole heap needs CAP_IPC_LOCK");
  }
  use_heap_and_fork();
  free(early);
  settle();
  if (mode() != MODE_QUARANTINE) {
    die_reading(early, 8);
  }
}

static void check_hint(char *hint) {
  char *pages = mmap(hint, 4 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(pages != MAP_FAILED);
  memset(pages, 'm', 4 * PAGE);
  churn(48, 3000);
  churn(LARGE, 20);
  CHECK(holds(pages, 4 * PAGE, 'm'));
}

SCENARIO(mmap_hints) {
  char *old = dangling(LARGE, 'x');
  settle();
  char *page = old - (uintptr_t)old % PAGE;
  check_hint(page);
  CHECK(!readable(old));
  /* Addresses that the high-water mark has yet to pass. */
  for (size_t ahead = MIB; ahead <= 256 * MIB; ahead *= 2) {
    check_hint(page + ahead);
  }
  /* A hint elsewhere is honoured. */
  void *far = (void *)0x200000000000;
  CHECK(mmap(far, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == far);
}

/* SPARE: how many mappings the program leaves. */
SCENARIO(no_mappings) {
  const size_t spare = next_number();
  const size_t limit = mapping_limit();
  if (limit > 2000000) {
    skip("vm.max_map_count is too high to reach");
  }
  char **early = population(5000, 48);
  char *pages = map_pages(2 * limit * PAGE, PROT_NONE, MAP_PRIVATE);
  size_t next = 1;
  while (mprotect(pages + next * PAGE, PAGE, PROT_READ) == 0) {
    next += 2;
  }
  CHECK_EQ(errno, ENOMEM);
  CHECK_EQ(munmap(pages, (spare + 1) * PAGE), 0);

  for (size_t i = 0; i < 5000; i += 2) {
    char *object = early[i];
    early[i] = NULL;
    free(object);
    CHECK(mode() == MODE_NONE || !readable(object) || holds(object, 48, byte_for(i)));
  }
  retire(population(50000, 48), 50000, 48);
  check_protected(48, 20000);
  CHECK_EQ(munmap(pages, 2 * limit * PAGE), 0);
  retire(early, 5000, 48);
  use_heap_and_fork();
}

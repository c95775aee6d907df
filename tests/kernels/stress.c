/* Random calls on the same few addresses from several threads and processes, which are killed at
 * random. Any call may fail. The guest's script reads the kernel log afterwards. */
#include <fcntl.h>
#include <linux/kernel-page-flags.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/statfs.h>
#include <sys/swap.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernels/views.h"
#include "support/tasks.h"

enum { SLOTS = 6, SLOT_PAGES = 32, WORKERS = 3, THREADS = 3 };
enum step { SHARE, MAP, REVOKE, RESTORE, TOUCH, ADVISE, PROTECT, MOVE, UNMAP, FORK, STEP_COUNT };

static char *field;
static _Atomic size_t *successes; /* of each step, in all processes */

static char *any_slot(uint64_t *seed) {
  return field + random_below(seed, SLOTS) * SLOT_PAGES * PAGE;
}

static bool set_some(uint64_t *seed, unsigned long command) {
  struct oscar_range ranges[40];
  const size_t count = random_below(seed, 4) ? 1 : 1 + random_below(seed, COUNT(ranges));
  const uintptr_t slot = (uintptr_t)any_slot(seed);
  for (size_t i = 0; i < count; i++) {
    ranges[i].address = slot + random_below(seed, SLOT_PAGES) * PAGE;
    ranges[i].length = (1 + random_below(seed, 3)) * PAGE;
  }
  if (random_below(seed, 16) == 0) {
    ranges[0].address ^= 1UL << random_below(seed, 24);
    ranges[count - 1].length ^= 1UL << random_below(seed, 64);
  }
  return device_call(command, &(struct oscar_batch){(uintptr_t)ranges, count, 0}) == 0;
}

static bool take_step(uint64_t *seed, enum step step);

static bool fork_briefly(uint64_t *seed) {
  const long child = random_below(seed, 8) ? -1 : raw_syscall(SYS_fork, 0, 0, 0, 0);
  for (int i = 0; child == 0 && i < 30; i++) {
    take_step(seed, (enum step)random_below(seed, FORK));
  }
  if (child == 0) {
    _exit(0);
  }
  return child > 0;
}

static bool take_step(uint64_t *seed, enum step step) {
  static const int advice[] = {MADV_DONTNEED, MADV_REMOVE,   MADV_PAGEOUT,      MADV_DOFORK,
                               MADV_WILLNEED, MADV_HUGEPAGE, MADV_POPULATE_READ};
  const size_t whole = SLOT_PAGES * PAGE;
  char *slot = any_slot(seed);
  const size_t first = random_below(seed, SLOT_PAGES);
  const size_t length = (1 + random_below(seed, SLOT_PAGES - first)) * PAGE;
  char *part = slot + first * PAGE;
  switch (step) {
    case SHARE:
      return mmap(slot, whole, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1,
                  0) == slot;
    case MAP:
      return munmap(slot, whole) == 0 && map_view(any_slot(seed), slot, whole) == 0;
    case REVOKE:
      return set_some(seed, OSCAR_IOC_REVOKE);
    case RESTORE:
      return set_some(seed, OSCAR_IOC_RESTORE);
    case TOUCH:
      return raw_syscall(SYS_getrandom, (long)part + 4000, first + 1 < SLOT_PAGES ? 200 : 8,
                         GRND_INSECURE, 0) > 0;
    case ADVISE:
      return madvise(part, length, advice[random_below(seed, COUNT(advice))]) == 0;
    case PROTECT:
      return (first % 2 ? mlock(part, length) : mprotect(part, length, (int)first / 2 % 4)) == 0;
    case MOVE:
      return mremap(part, first % 2 * length, whole, MREMAP_MAYMOVE | MREMAP_FIXED,
                    any_slot(seed)) != MAP_FAILED;
    case UNMAP:
      return munmap(part, length) == 0;
    default:
      return fork_briefly(seed);
  }
}

static void *keep_stepping(void *argument) {
  static const enum step mix[] = {SHARE,  MAP,     MAP,     MAP,   REVOKE, REVOKE, REVOKE,
                                  REVOKE, RESTORE, RESTORE, TOUCH, TOUCH,  TOUCH,  TOUCH,
                                  ADVISE, ADVISE,  PROTECT, MOVE,  UNMAP,  FORK};
  for (uint64_t seed = (uintptr_t)argument;;) {
    const enum step step = mix[random_below(&seed, COUNT(mix))];
    successes[step] += take_step(&seed, step);
  }
  return NULL;
}

static pid_t start_worker(uint64_t seed) {
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    for (size_t i = 1; i < THREADS; i++) {
      start_thread(keep_stepping, (void *)(seed + i));
    }
    keep_stepping((void *)seed);
  }
  return child;
}

static void kill_worker(pid_t worker) {
  CHECK_EQ(kill(worker, SIGKILL), 0);
  CHECK_EQ(wait_status(worker), SIGKILL);
}

/* A page that was shared memory keeps these flags until its last reference goes. So do those of the
 * guest's files, to which ctest adds meanwhile, and those that swap has read ahead. */
static size_t shared_page_count(void) {
  CHECK(swapoff("/dev/ram1") == 0 && swapon("/dev/ram1", 0) == 0);
  CHECK_EQ(syscall(SYS_migrate_pages, 0, 2, &(long){1}, &(long){1}), 0); /* drains LRU caches */
  const int file = open("/proc/kpageflags", O_RDONLY);
  CHECK(file >= 0);
  static uint64_t flags[8192];
  size_t count = 0;
  ssize_t length = 0;
  while ((length = read(file, flags, sizeof flags)) > 0) {
    for (size_t i = 0; i < (size_t)length / sizeof *flags; i++) {
      count += (flags[i] & (1 << KPF_SWAPBACKED | 1 << KPF_ANON)) == 1 << KPF_SWAPBACKED;
    }
  }
  CHECK(length == 0 && close(file) == 0);
  struct statfs files;
  CHECK_EQ(statfs("/", &files), 0);
  return count - (files.f_blocks - files.f_bfree);
}

/* SEED KILLS */
SCENARIO(stress) {
  uint64_t seed = next_number();
  const size_t kills = next_number();
  field = vacant();
  successes = (_Atomic size_t *)shared_pages(PAGE);
  successes[0] = 0;
  CHECK_EQ(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
  const size_t pages_before = shared_page_count();

  pid_t workers[WORKERS] = {0};
  for (size_t i = 0; i < WORKERS + kills; i++) {
    pid_t *worker = &workers[i < WORKERS ? i : random_below(&seed, WORKERS)];
    if (*worker != 0) {
      /* By progress rather than time, so that a slow machine does as much. */
      for (const size_t due = successes[MAP] + random_below(&seed, 40); successes[MAP] < due;) {
        sleep_ms(2);
      }
      kill_worker(*worker);
    }
    *worker = start_worker(random_below(&seed, UINT32_MAX));
  }
  for (size_t i = 0; i < WORKERS; i++) {
    kill_worker(workers[i]);
  }
  for (int status = 0; wait(&status) > 0;) {
    CHECK_EQ(status, 0);
  }

  for (size_t step = 0; step < STEP_COUNT; step++) {
    say("step %zu succeeded %zu times\n", step, successes[step]);
    CHECK_LE(kills / 2, successes[step]);
  }
  /* Each view and each descriptor holds a reference. Their release may be deferred. */
  for (int tries = 0; tries < 100 && read_number("/sys/module/oscar/refcnt") != 0; tries++) {
    sleep_ms(50);
  }
  CHECK_EQ(read_number("/sys/module/oscar/refcnt"), 0);
  size_t pages_after = shared_page_count();
  for (int tries = 0; tries < 10 && pages_after > pages_before; tries++) {
    sleep_ms(200);
    pages_after = shared_page_count();
  }
  say("shared pages: %zu before, %zu after\n", pages_before, pages_after);
  CHECK_LE(pages_after, pages_before);
}

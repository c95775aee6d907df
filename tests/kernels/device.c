/* What oscar_uapi.h promises. These run without Oscar, in a guest. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernels/views.h"
#include "support/tasks.h"

#define HUGE_PAGE (2 * MIB)
#define SHMEM_POLICY "/sys/kernel/mm/transparent_hugepage/shmem_enabled"

enum { COLLAPSE = 25, MSEAL = 462 }; /* MADV_COLLAPSE, SYS_mseal */

static char *map_file(int file, size_t length, int protection) {
  CHECK(file >= 0 && ftruncate(file, (off_t)length) == 0);
  char *pages = mmap(vacant(), length, protection, MAP_SHARED, file, 0);
  CHECK(pages != MAP_FAILED);
  return pages;
}

static void revoke_odd_pages(const char *view, size_t pages) {
  struct oscar_range ranges[OSCAR_RANGES_MAX];
  for (size_t i = 0; i < pages / 2; i++) {
    ranges[i] = (struct oscar_range){(uintptr_t)view + (2 * i + 1) * PAGE, PAGE};
  }
  const struct oscar_batch batch = {(uintptr_t)ranges, pages / 2, 0};
  CHECK_EQ(device_call(OSCAR_IOC_REVOKE, &batch), 0);
}

static void check_odd_pages_revoked(const char *view, size_t pages, int byte) {
  for (size_t page = 0; page < pages; page += 2) {
    CHECK(holds(view + page * PAGE, 64, byte) && !readable(view + (page + 1) * PAGE));
  }
}

SCENARIO(bad_arguments) {
  const char *source = shared_pages(32 * MIB);
  const char *view = new_view(source, 4 * PAGE);
  const uint64_t good = (uintptr_t)view;
  const struct oscar_range bad[] = {{good + 1, PAGE},
                                    {good, PAGE + 1},
                                    {good, 0},
                                    {good, (OSCAR_PAGES_MAX + 1) * PAGE},
                                    {good, -PAGE},
                                    {-PAGE, 2 * PAGE},
                                    {0xffffffff81000000, PAGE}};
  for (size_t i = 0; i < COUNT(bad); i++) {
    const void *address = (const void *)bad[i].address;
    CHECK_EQ(map_view(address, vacant(), bad[i].length), EINVAL);
    CHECK_EQ(map_view(source, address, bad[i].length), EINVAL);
    CHECK_EQ(set_range(OSCAR_IOC_REVOKE, address, bad[i].length), EINVAL);
    CHECK_EQ(set_range(OSCAR_IOC_RESTORE, address, bad[i].length), EINVAL);
  }
  const struct oscar_map flagged = {(uintptr_t)source, (uintptr_t)vacant(), PAGE, 1};
  CHECK_EQ(device_call(OSCAR_IOC_MAP, &flagged), EINVAL);
  CHECK_EQ(map_view(source, view + 3 * PAGE, 2 * PAGE), EEXIST);

  const uintptr_t range = (uintptr_t)(struct oscar_range[]){{good, PAGE}};
  const struct oscar_batch batches[] = {{range, 0, 0}, {range, 1, 1}, {range, 1025, 0}};
  for (size_t i = 0; i < COUNT(batches); i++) {
    CHECK_EQ(device_call(OSCAR_IOC_REVOKE, &batches[i]), EINVAL);
  }
  CHECK_EQ(device_call(OSCAR_IOC_REVOKE, &(struct oscar_batch){8, 1, 0}), EFAULT);
  CHECK_EQ(device_call(OSCAR_IOC_REVOKE, NULL), EFAULT);
  CHECK_EQ(device_call(OSCAR_IOC_MAP, NULL), EFAULT);
  CHECK_EQ(device_call(OSCAR_IOC_RESTORE + 1, NULL), ENOTTY);
  CHECK_EQ(set_range(OSCAR_IOC_REVOKE, source, PAGE), ENXIO);
  CHECK_EQ(set_range(OSCAR_IOC_REVOKE, view, 5 * PAGE), ENXIO);
  CHECK(readable(source) && readable(view));
}

SCENARIO(only_own_shared_memory) {
  const int segment = shmget(IPC_PRIVATE, PAGE, 0600);
  const char *attached = shmat(segment, NULL, 0);
  CHECK(attached != MAP_FAILED && shmctl(segment, IPC_RMID, NULL) == 0);
  const int writable = PROT_READ | PROT_WRITE;
  const char *refused[] = {vacant(),
                           map_pages(PAGE, writable, MAP_PRIVATE),
                           map_file(memfd_create("read-only", 0), PAGE, PROT_READ),
                           map_file(open("/dev/shm", O_TMPFILE | O_RDWR, 0600), PAGE, writable),
                           attached,
                           new_view(shared_pages(PAGE), PAGE)};
  for (size_t i = 0; i < COUNT(refused); i++) {
    CHECK_EQ(map_view(refused[i], vacant(), PAGE), EACCES);
  }

  /* Nothing that the source left out can be reached. */
  const int file = memfd_create("partly", MFD_ALLOW_SEALING);
  char *source = map_file(file, 3 * PAGE, writable);
  CHECK(munmap(source, PAGE) == 0 && munmap(source + 2 * PAGE, PAGE) == 0);
  CHECK_EQ(map_view(source + PAGE, vacant(), 2 * PAGE), EACCES);
  char *view = new_view(source + PAGE, PAGE);
  CHECK(mremap(view, PAGE, 2 * PAGE, 0) == view && readable(view) && !readable(view + PAGE));
  CHECK_EQ(set_range(OSCAR_IOC_RESTORE, view + PAGE, PAGE), ENXIO);
  CHECK(madvise(view + PAGE, PAGE, MADV_REMOVE) == -1 && errno == EINVAL);
  CHECK(remap_file_pages(view, PAGE, 0, 0, 0) == 0 && !readable(view));
  CHECK_EQ(munmap(source + PAGE, PAGE), 0);
  CHECK(fcntl(file, F_ADD_SEALS, F_SEAL_WRITE) == -1 && errno == EBUSY);
}

/* A view could be given another protection key, which sealing is meant to rule out. */
SCENARIO(sealed_source) {
  const char *source = shared_pages(PAGE);
  const long sealed = raw_syscall(MSEAL, (long)source, PAGE, 0, 0);
  if (sealed == -ENOSYS) {
    skip("this kernel has no mseal");
  }
  CHECK_EQ(sealed, 0);
  CHECK_EQ(map_view(source, vacant(), PAGE), EACCES);
}

static char *inherited;

static void check_not_inherited(void) {
  CHECK(!readable(inherited));
  CHECK_EQ(set_range(OSCAR_IOC_REVOKE, inherited, PAGE), ENXIO);
}

SCENARIO(revocations_last) {
  enum { PAGES = 2 * OSCAR_RANGES_MAX };
  const size_t length = PAGES * PAGE;
  char *source = memset(shared_pages(length), 'v', length);
  const char *sibling = new_view(source, length);
  char *view = inherited = new_view(source, length);
  CHECK(holds(view, length, 'v'));
  const size_t mappings = mapping_count();
  revoke_odd_pages(view, PAGES);
  CHECK_EQ(mapping_count(), mappings);
  check_odd_pages_revoked(view, PAGES, 'v');
  CHECK(holds(sibling, length, 'v'));
  in_child(check_not_inherited);

  CHECK_EQ(madvise(view, length, MADV_DONTNEED), 0);
  check_odd_pages_revoked(view, PAGES, 'v');
  view = mremap(view, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, vacant());
  CHECK(view != MAP_FAILED);
  check_odd_pages_revoked(view, PAGES, 'v');

  CHECK(mprotect(view + PAGE, 2 * PAGE, PROT_READ) == 0 && mlock(view + 4 * PAGE, PAGE) == 0);
  CHECK_EQ(proc_bytes("/proc/self/status", "VmLck:"), PAGE);
  CHECK_EQ(set_range(OSCAR_IOC_REVOKE, view, 8 * PAGE), 0);
  CHECK(!readable(view) && !readable(view + 2 * PAGE) && !readable(view + 4 * PAGE));
  CHECK_EQ(set_range(OSCAR_IOC_RESTORE, view, length), 0);
  CHECK(holds(view, length, 'v'));
  CHECK(munlockall() == 0 && madvise(view + 8 * PAGE, PAGE, MADV_REMOVE) == 0);
  CHECK(holds(source + 8 * PAGE, PAGE, 0));
}

SCENARIO(huge_pages) {
  write_file(SHMEM_POLICY, "always");
  char *source = map_file(memfd_create("huge", 0), HUGE_PAGE, PROT_READ | PROT_WRITE);
  memset(source, 'h', HUGE_PAGE);
  CHECK_EQ(proc_bytes("/proc/self/smaps_rollup", "ShmemPmdMapped:"), HUGE_PAGE);
  char *view = new_view(source, HUGE_PAGE);
  CHECK_EQ(madvise(view, HUGE_PAGE, MADV_HUGEPAGE), 0);
  revoke_odd_pages(view, HUGE_PAGE / PAGE);
  check_odd_pages_revoked(view, HUGE_PAGE / PAGE, 'h');

  /* Even under a huge entry, which only the caller itself can bring about. */
  for (size_t length = PAGE; length <= HUGE_PAGE; length *= HUGE_PAGE / PAGE) {
    CHECK_EQ(set_range(OSCAR_IOC_RESTORE, view, HUGE_PAGE), 0);
    CHECK_EQ(madvise(view, HUGE_PAGE, COLLAPSE), 0);
    CHECK_EQ(set_range(OSCAR_IOC_REVOKE, view, length), 0);
    CHECK(!readable(view) && !readable(view + length - 1));
  }
  write_file(SHMEM_POLICY, "never");
}

/* The group's limit is below the memory in use, which must go to swap and come back. */
SCENARIO(charged_and_swapped) {
  enum { PAGES = 2 * OSCAR_RANGES_MAX };
  CHECK_EQ(mkdir("/sys/fs/cgroup/views", 0700), 0);
  write_file("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
  write_file("/sys/fs/cgroup/views/cgroup.procs", "0");
  char *view = memset(new_view(shared_pages(PAGES * PAGE), PAGES * PAGE), 's', PAGES * PAGE);
  CHECK_LE(PAGES * PAGE, read_number("/sys/fs/cgroup/views/memory.current"));
  revoke_odd_pages(view, PAGES);
  write_file("/sys/fs/cgroup/views/memory.high", "2M");
  CHECK_LE(PAGES * PAGE / 2, read_number("/sys/fs/cgroup/views/memory.swap.current"));
  write_file("/sys/fs/cgroup/views/memory.high", "max");
  check_odd_pages_revoked(view, PAGES, 's');
}

SCENARIO(bounded) {
  const char *source = shared_pages(4 * MIB);
  set_limit(RLIMIT_AS, proc_bytes("/proc/self/status", "VmSize:") + 6 * MIB);
  new_view(source, 4 * MIB);
  CHECK_EQ(map_view(source, vacant(), 4 * MIB), ENOMEM);
}

static _Atomic size_t touches;

static void touch_inherited(UNUSED uint64_t *seed) {
  readable(inherited);
  touches++;
}

/* ROUNDS: a fault that began before the revocation must not map the page after it. */
SCENARIO(revoked_under_a_fault) {
  char *source = shared_pages(PAGE);
  inherited = new_view(source, PAGE);
  start_background(touch_inherited);
  uint64_t seed = 1;
  for (size_t rounds = next_number(); rounds > 0; rounds--) {
    CHECK_EQ(madvise(source, PAGE, MADV_REMOVE), 0); /* so that the fault has a page to clear */
    CHECK_EQ(set_range(OSCAR_IOC_RESTORE, inherited, PAGE), 0);
    for (volatile size_t delay = random_below(&seed, 4000); delay > 0; delay--) {
    }
    CHECK_EQ(set_range(OSCAR_IOC_REVOKE, inherited, PAGE), 0);
    for (const size_t before = touches; touches == before;) {
    }
    CHECK(!readable(inherited));
  }
  stop_background();
}

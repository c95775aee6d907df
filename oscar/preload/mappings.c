/* Interposes the calls that map and protect memory, to keep the ledger, to keep the program's hints
 * out of Oscar's addresses, and to notice changes that it makes to heap pages. */
#include <stdarg.h>
#include <sys/ipc.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/layout.h"
#include "heap/heap.h"
#include "map/ledger.h"
#include "preload/interposed.h"
#include "preload/route.h"
#include "shadow/view.h"
#include "threads/self.h"

static bool is_active(void) {
  if (!route_is_active()) return false;
  heap_start();
  return true;
}

static uintptr_t end_of(long start, long bytes) {
  return align_up((uintptr_t)start + (size_t)bytes, PAGE);
}

static void record(struct mapping mapping) {
  critical_enter();
  ledger_add(mapping);
  critical_leave();
}

/* ---- mmap and munmap ---- */

static bool is_device(long descriptor) {
  struct stat status = {0};
  return OS_TRY(SYS_fstat, descriptor, &status) == 0 && !S_ISREG(status.st_mode) &&
         status.st_rdev != makedev(1, 5); /* /dev/zero */
}

static long map(const long args[6], void *next) {
  long hint = args[0], bytes = args[1], protection = args[2], flags = args[3];
  bool fixed = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE);
  if (!is_active()) return arch_syscall(SYS_mmap, args);
  if (layout_overlaps((uintptr_t)hint, (size_t)bytes)) {
    if (flags & MAP_FIXED_NOREPLACE) return -EEXIST;
    if (fixed) heap_taint((uintptr_t)hint, end_of(hint, bytes));
    if (!fixed) hint = 0;
  }
  long start;
  if (next) {
    start = ((blocking_function)next)(hint, bytes, protection, flags, args[4], args[5]);
    if (start == -1) start = -errno;
  } else {
    start = OS_CALL(SYS_mmap, hint, bytes, protection, flags, args[4], args[5]);
  }
  if (os_failed(start)) return start;
  record((struct mapping){
      (uintptr_t)start, end_of(start, bytes), (uint8_t)(protection & 7),
      .shared = flags & MAP_SHARED, .written = protection & PROT_WRITE,
      .device = flags & MAP_SHARED && !(flags & MAP_ANONYMOUS) && is_device((int)args[4])});
  return start;
}

long interposed_mmap(const long args[6]) {
  return map(args, NULL);
}

EXPORT void *mmap(void *hint, size_t bytes, int protection, int flags, int descriptor,
                  off_t offset) {
  static void *_Atomic next;
  return (void *)libc_result(map(OS_ARGS(hint, bytes, protection, flags, descriptor, offset),
                                 route_next_interposer("mmap", &next)));
}
ALIAS(mmap64, mmap);

/* The entry goes first: once the range is free, another thread may map it. */
static void forget(long start, long bytes) {
  if (!is_active() || start % (long)PAGE || end_of(start, bytes) > ARCH_ADDRESS_END) return;
  critical_enter();
  ledger_remove((uintptr_t)start, end_of(start, bytes));
  critical_leave();
}

long interposed_munmap(const long args[6]) {
  forget(args[0], args[1]);
  return arch_syscall(SYS_munmap, args);
}

EXPORT int munmap(void *start, size_t bytes) {
  static void *_Atomic cache;
  int (*next)(void *, size_t) = route_next_interposer("munmap", &cache);
  if (!next) return (int)libc_result(interposed_munmap(OS_ARGS(start, bytes)));
  forget((long)start, (long)bytes);
  return next(start, bytes);
}

/* No sweep may run while the pages are in neither place. */
long interposed_mremap(const long args[6]) {
  if (!is_active()) return arch_syscall(SYS_mremap, args);
  critical_enter();
  long to = ledger_remap(args);
  critical_leave();
  return to;
}

EXPORT void *mremap(void *from, size_t old_bytes, size_t bytes, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  void *to = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(rest, void *) : NULL;
  va_end(rest);
  return (void *)libc_result(interposed_mremap(OS_ARGS(from, old_bytes, bytes, flags, to)));
}

/* shmdt is not watched: a sweep finds that the range is gone. */
EXPORT void *shmat(int id, const void *hint, int flags) {
  long start = OS_CALL(SYS_shmat, id, hint, flags);
  struct shmid_ds status = {0};
  if (!os_failed(start) && is_active() && OS_TRY(SYS_shmctl, id, IPC_STAT, &status) == 0) {
    bool writable = !(flags & SHM_RDONLY);
    record((struct mapping){(uintptr_t)start, end_of(start, (long)status.shm_segsz),
                            writable ? PROT_READ | PROT_WRITE : PROT_READ, .shared = true,
                            .written = writable});
  }
  return (void *)libc_result(start);
}

/* ---- mprotect and madvise ---- */

long interposed_mprotect(long number, const long args[6]) {
  if (!is_active()) return arch_syscall(number, args);
  uintptr_t start = (uintptr_t)args[0], end = end_of(args[0], args[1]);
  critical_enter();
  long error = arch_syscall(number, args);
  if (!error) {
    if (layout_overlaps(start, end - start)) heap_taint(start, end);
    ledger_protect(start, end, (int)args[2]);
  }
  critical_leave();
  return error;
}

EXPORT int mprotect(void *start, size_t bytes, int protection) {
  return (int)libc_result(interposed_mprotect(SYS_mprotect, OS_ARGS(start, bytes, protection)));
}

EXPORT int pkey_mprotect(void *start, size_t bytes, int protection, int key) {
  long number = key == -1 ? SYS_mprotect : SYS_pkey_mprotect;
  return (int)libc_result(interposed_mprotect(number, OS_ARGS(start, bytes, protection, key)));
}

/* Whether the pages belong wholly to one live object in a shared slab. */
static bool within_shared_object(uintptr_t start, uintptr_t end) {
  struct object object = heap_describe(start);
  const struct region *region = region_at(start);
  if (object.pooled)
    return object.state == OBJECT_LIVE && start >= object.start &&
           end <= object.start + object.size;
  return object.state == OBJECT_LIVE && region && region->kind == REGION_VIEW &&
         ((const struct view *)region)->canonical && start >= object.start &&
         end <= align_up(object.start + object.size, GRANULE);
}

long interposed_madvise(const long args[6]) {
  uintptr_t start = (uintptr_t)args[0], end = end_of(args[0], args[1]);
  int advice = (int)args[2];
  if (!layout_overlaps(start, end - start)) return arch_syscall(SYS_madvise, args);
  if (advice == MADV_DONTNEED || advice == MADV_FREE) {
    /* On shared memory, only this advice drops the contents as the program expects. */
    if (within_shared_object(start, end) || area_contains(AREA_POOLS, start)) advice = MADV_REMOVE;
  } else if (advice != MADV_WILLNEED && advice != MADV_HUGEPAGE) {
    heap_taint(start, end);
  }
  return OS_CALL(SYS_madvise, start, args[1], advice);
}

EXPORT int madvise(void *start, size_t bytes, int advice) {
  return (int)libc_result(interposed_madvise(OS_ARGS(start, bytes, advice)));
}

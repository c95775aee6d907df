#include "snapshot.h"

#include <string.h>
#include <sys/resource.h>

#include "base/layout.h"
#include "base/os.h"
#include "heap/shared_slab.h"
#include "map/ledger.h"
#include "pool/memory.h"
#include "sweep/pagemap.h"

static size_t mapped_bytes(const struct snapshot *snapshot) {
  return snapshot->bytes + SNAPSHOT_SPARE_PAGES * PAGE;
}

/* Writing to a file fills new pages without zeroing or mapping them first, which is about twice as
 * fast. But it needs a descriptor, and a size past RLIMIT_FSIZE raises SIGXFSZ. */
static long open_file(size_t bytes) {
  if (bytes > os_limit(RLIMIT_FSIZE, 0) || !sandbox_permits(SYS_pwrite64, OS_ARGS(0)) ||
      !sandbox_permits(SYS_close, OS_ARGS(0))) {
    return -1;
  }
  long file = OS_TRY(SYS_memfd_create, "oscar", MFD_CLOEXEC);
  if (file < 0) return -1;
  if (OS_TRY(SYS_ftruncate, file, bytes) == 0) return file;
  os_close(file);
  return -1;
}

/* Where the memory at `origin` goes. */
struct target {
  long file;
  uintptr_t mapping, origin;
  size_t offset;
};

static bool copy(uintptr_t start, uintptr_t end, void *argument) {
  const struct target *target = argument;
  size_t offset = target->offset + (start - target->origin), bytes = end - start;
  if (target->file >= 0)
    return OS_TRY(SYS_pwrite64, target->file, start, bytes, offset) == (long)bytes;
  long error = OS_TRY(SYS_madvise, target->mapping + offset, bytes, ADVICE_POPULATE_WRITE);
  if (error == -ENOMEM || error == -EFAULT) return false;
  memcpy((void *)(target->mapping + offset), (const void *)start, bytes);
  return true;
}

/* The program's accesses go through views, so the canonical pages may never have been mapped. */
static bool map_and_copy(uintptr_t start, uintptr_t end, void *argument) {
  os_advise(start, end - start, ADVICE_POPULATE_READ);
  return copy(start, end, argument);
}

static bool copy_slab(struct target *target, struct shared_slab *slab) {
  for (size_t from, to = 0; shared_slab_next_used(slab, &from, &to);) {
    bool mapped = to <= slab->mapped_pages;
    if (!(mapped ? copy : map_and_copy)(slab->start + from * PAGE, slab->start + to * PAGE,
                                        target)) {
      return false;
    }
    if (!mapped) slab->mapped_pages = (uint32_t)to;
  }
  return true;
}

static bool copy_all(struct target target) {
  for (size_t i = 0; i < shared_slab_count(); i++) {
    if (shared_slab_at(i) && !copy_slab(&target, shared_slab_at(i))) return false;
  }
  if (!pools.first) return true;
  bool copied = true;
  target.offset = shared_slab_count() * CHUNK;
  pagemap_open();
  LIST_EACH (&pools, struct pool, link, pool) {
    target.origin = pool->start;
    copied = copied && ledger_apply(pool->start, pool->bytes, PROT_READ) &&
             pool_each_used(pool, map_and_copy, &target);
    if (!ledger_apply(pool->start, pool->bytes, 0)) os_fatal("can't restore a protection", 0);
    target.offset += pool->bytes;
  }
  pagemap_close();
  return copied;
}

bool snapshot_take(struct snapshot *snapshot) {
  snapshot->bytes = shared_slab_count() * CHUNK;
  LIST_EACH (&pools, struct pool, link, pool) snapshot->bytes += pool->bytes;
  long file = open_file(mapped_bytes(snapshot));
  int flags = MAP_SHARED | (file < 0 ? MAP_ANONYMOUS | MAP_NORESERVE : 0);
  long start = OS_TRY(SYS_mmap, 0, mapped_bytes(snapshot), PROT_READ | PROT_WRITE, flags, file);
  snapshot->start = (uintptr_t)start;
  bool copied = !os_failed(start) &&
                copy_all((struct target){file, snapshot->start, areas[AREA_CANONICAL].start, 0});
  /* Before the clone, which may share the descriptor table. */
  if (file >= 0) os_close(file);
  if (!copied && !os_failed(start)) snapshot_drop(snapshot);
  return copied;
}

void snapshot_drop(const struct snapshot *snapshot) {
  os_unmap(snapshot->start, mapped_bytes(snapshot));
}

#include "snapshot.h"

#include <string.h>
#include <sys/resource.h>

#include "base/layout.h"
#include "base/os.h"
#include "heap/shared_slab.h"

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
  if (file < 0 || OS_TRY(SYS_ftruncate, file, bytes) == 0) return file;
  os_close(file);
  return -1;
}

static bool copy(const struct snapshot *snapshot, long file, uintptr_t from, size_t bytes) {
  size_t offset = from - areas[AREA_CANONICAL].start;
  if (file >= 0) return OS_TRY(SYS_pwrite64, file, from, bytes, offset) == (long)bytes;
  long error = OS_TRY(SYS_madvise, snapshot->start + offset, bytes, ADVICE_POPULATE_WRITE);
  if (error == -ENOMEM || error == -EFAULT) return false;
  memcpy((void *)(snapshot->start + offset), (const void *)from, bytes);
  return true;
}

static bool copy_slab(const struct snapshot *snapshot, long file, struct shared_slab *slab) {
  for (size_t from, to = 0; shared_slab_next_used(slab, &from, &to);) {
    uintptr_t start = slab->start + from * PAGE;
    size_t bytes = (to - from) * PAGE;
    /* The program's accesses go through views, so the canonical pages may never have been mapped.
     */
    if (to > slab->mapped_pages) {
      os_advise(start, bytes, ADVICE_POPULATE_READ);
      slab->mapped_pages = (uint32_t)to;
    }
    if (!copy(snapshot, file, start, bytes)) return false;
  }
  return true;
}

bool snapshot_take(struct snapshot *snapshot) {
  snapshot->bytes = shared_slab_count() * CHUNK;
  long file = open_file(mapped_bytes(snapshot));
  int flags = MAP_SHARED | (file < 0 ? MAP_ANONYMOUS : 0);
  long start = OS_TRY(SYS_mmap, 0, mapped_bytes(snapshot), PROT_READ | PROT_WRITE, flags,
                      file < 0 ? -1 : file);
  snapshot->start = (uintptr_t)start;
  bool copied = !os_failed(start);
  for (size_t i = 0; copied && i < shared_slab_count(); i++) {
    copied = !shared_slab_at(i) || copy_slab(snapshot, file, shared_slab_at(i));
  }
  /* Before the clone, which may share the descriptor table. */
  if (file >= 0) os_close(file);
  if (!copied && !os_failed(start)) snapshot_drop(snapshot);
  return copied;
}

void snapshot_drop(const struct snapshot *snapshot) {
  os_unmap(snapshot->start, mapped_bytes(snapshot));
}

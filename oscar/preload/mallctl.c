/* The part of jemalloc's mallctl that describes memory. A program's own jemalloc serves nothing,
 * and would answer with zeros. It still gets every other name. */
#include <string.h>

#include "heap/heap.h"
#include "preload/route.h"
#include "preload/symbols.h"

typedef int (*mallctl_function)(const char *, void *, size_t *, void *, size_t);

EXPORT int mallctl(const char *name, void *old, size_t *old_bytes, void *new, size_t new_bytes) {
  bool live = !strcmp(name, "stats.allocated") || !strcmp(name, "stats.active");
  bool all = !strcmp(name, "stats.resident") || !strcmp(name, "stats.mapped");
  if (!live && !all) {
    static _Atomic mallctl_function next;
    if (!next) next = (mallctl_function)symbol_next("mallctl");
    if (next) return next(name, old, old_bytes, new, new_bytes);
    /* The figures are always fresh. */
    return strcmp(name, "epoch") ? ENOENT : 0;
  }
  if (new || new_bytes) return EPERM;
  if (!old || !old_bytes) return 0;
  if (*old_bytes != sizeof(size_t)) return EINVAL;
  struct oscar_stats stats = heap_stats();
  *(size_t *)old = live ? stats.live_bytes : stats.heap_bytes;
  return 0;
}

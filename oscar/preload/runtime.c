/* Start-up and exit by either route, and the calls of <oscar/oscar.h>. */
#include <oscar/oscar.h>
#include <string.h>

#include "base/options.h"
#include "fault/fault.h"
#include "heap/collector.h"
#include "heap/heap.h"
#include "heap/resident.h"
#include "heap/settings.h"
#include "preload/exec.h"
#include "preload/route.h"
#include "preload/safe_block.h"
#include "preload/thread_start.h"
#include "preload/unblock.h"
#include "report/counters.h"
#include "shadow/revoke.h"
#include "threads/registry.h"
#include "threads/self.h"

void runtime_start(void) {
  heap_start();
  registry_start();
  fault_start();
  collector_start();
  unblock_start();
  exec_start();
  if (resident_is_limited() && !thread_start_hook()) report_notice(NOTICE_NO_TIMER);
  const char *obstacle = safe_blocks_start();
  if (obstacle) settings_refuse(obstacle);
  heap_set_hooked();
}

void runtime_exit(const char *route) {
  report_await();
  if (!oscar_options.stats) return;
  struct oscar_stats stats = heap_stats();
  critical_enter();
  const char *backend = revoke_backend_name();
  critical_leave();
  counters_print(&stats, route, backend);
}

EXPORT enum oscar_protection oscar_protection_of(const void *address) {
  struct object object = heap_describe((uintptr_t)address);
  if (object.state != OBJECT_LIVE) return OSCAR_NOT_LIVE;
  size_t size = object.pooled ? object.size : heap_usable_size_of(object);
  if ((uintptr_t)address - object.start >= size) return OSCAR_NOT_LIVE;
  if (object.shadowed) return OSCAR_SHADOWED;
  return heap_grade(address) == GRADE_PLAIN ? OSCAR_UNPROTECTED : OSCAR_QUARANTINED;
}

EXPORT int oscar_sweep(void) {
  return collector_force(false) ? 0 : -1;
}

EXPORT void oscar_get_stats(struct oscar_stats *stats, size_t size) {
  struct oscar_stats known = heap_stats();
  memset(stats, 0, size);
  memcpy(stats, &known, min_size(size, sizeof known));
}

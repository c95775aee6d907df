/* Ties traces (report/history.h) to shadowed objects. A trace is noted by whoever has the object to
 * itself, and read with no lock. */
#ifndef OSCAR_HEAP_ORIGIN_H
#define OSCAR_HEAP_ORIGIN_H

#include "shadow/view.h"

/* For the shadowed object that starts at `start`. */
INLINE void origin_note(uintptr_t start, enum event event, trace_id trace) {
  struct region *region = region_at(start);
  if (region->kind == REGION_VIEW) {
    view_note((struct view *)region, start / PAGE % CHUNK_PAGES, event, trace);
  } else {
    region->traces[event] = trace;
  }
}

/* 0 if there is none. */
trace_id origin_of(struct object object, enum event event);

/* Reports a release that doesn't match the allocation. Call it outside any critical section. */
void origin_check(struct object object, uintptr_t address, struct release release);

#endif

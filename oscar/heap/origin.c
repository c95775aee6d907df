#include "heap/origin.h"

trace_id origin_of(struct object object, enum event event) {
  const struct region *region = object.shadowed ? region_at(object.start) : NULL;
  if (!region || (event == EVENT_FREED && object.state != OBJECT_FREED)) return 0;
  trace_id trace =
      region->kind == REGION_VIEW
          ? view_trace((const struct view *)region, object.start / PAGE % CHUNK_PAGES, event)
          : region->traces[event];
  /* The record may have been reused meanwhile. */
  return trace < history.used ? trace : 0;
}

void origin_check(struct object object, uintptr_t address, struct release release) {
  trace_id trace =
      object.state == OBJECT_LIVE && !object.pooled ? origin_of(object, EVENT_ALLOCATED) : 0;
  if (!trace) return;
  enum family made = history_trace(trace)->family;
  /* An array of objects with destructors starts with their count. */
  bool is_start =
      address == object.start || (made == FAMILY_NEW_ARRAY && address - object.start <= GRANULE);
  bool wrong_size = made == FAMILY_NEW && release.size && release.size != object.size;
  if (is_start && (made != release.family || wrong_size)) report_mismatch(object, made, release);
}

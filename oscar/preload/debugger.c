/* Where the gdb extension starts. Gdb takes a library's global for the program's own if they have
 * one name, and the same goes for types, so the extension reaches them all from here. */
#include "map/units.h"
#include "pool/memory.h"
#include "shadow/lone.h"
#include "shadow/view.h"

__attribute__((used)) static const struct {
  const struct area_bounds *areas;
  const struct history_store *history;
  const struct options *options;
  size_t chunk, chunk_flags, record_unit, unit, trace_unit;

  /* Only the types of these matter. */
  const struct view *view;
  const struct lone *lone;
  const struct slab *slab;
  const struct pool *pool;
  const struct trace *trace;
  enum area area;
  enum region_kind region_kind;
  enum shadow_state shadow_state;
  enum slot_state slot_state;
  enum history history_option;
} oscar_debugger = {.areas = areas,
                    .history = &history,
                    .options = &oscar_options,
                    .chunk = CHUNK,
                    .chunk_flags = CHUNK_FLAGS,
                    .record_unit = CACHE_LINE,
                    .unit = UNIT,
                    .trace_unit = TRACE_UNIT};

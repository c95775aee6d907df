#include "shadow/view.h"

#include <string.h>

#include "base/meta.h"
#include "base/os.h"
#include "report/counters.h"
#include "shadow/mark.h"
#include "shadow/quota.h"

struct source {
  uintptr_t from; /* 0 for new private memory */
  size_t bytes;
  bool move;
};

/* MREMAP_FIXED would replace someone else's mapping, so take the range first. */
static long map_view(uintptr_t start, void *argument) {
  const struct source *source = argument;
  if (!source->from) return os_map_private(start, source->bytes);
  long error = os_reserve(start, source->bytes);
  if (error) return error;
  error = os_move(source->from, source->move ? source->bytes : 0, start, source->bytes);
  if (error) os_unmap(start, source->bytes);
  return error;
}

static struct view *new_view(uintptr_t canonical, struct source source, long *error) {
  size_t pages = source.bytes / PAGE;
  struct view *view = meta_alloc(sizeof *view + pages * sizeof *view->entries);
  *error = -ENOMEM;
  if (!view) return NULL;
  view->region.kind = REGION_VIEW;
  view->canonical = canonical;
  view->pages = view->limit = (uint16_t)pages;
  view->mappings = 1;
  *error = mark_claim(&view->region, source.bytes, CHUNK, map_view, &source);
  if (!*error) return view;
  meta_free(view);
  return NULL;
}

struct view *view_create(uintptr_t canonical, size_t pages, long *error) {
  size_t bytes = pages * PAGE;
  *error = quota_check(bytes);
  if (*error) return NULL;
  struct view *view = new_view(canonical, (struct source){canonical, bytes, false}, error);
  if (view) quota_count(1, (long)bytes);
  return view;
}

bool view_unmap(struct view *view) {
  if (!os_try_unmap(view->region.start, view->pages * PAGE)) return false;
  quota_count(-view->mappings, -(long)(view->pages * PAGE));
  return true;
}

struct view *view_refresh(struct view *view) {
  if (view->guarded || view->split || view->region.tainted) return NULL;
  long error;
  struct source source = {view->region.start, view->pages * PAGE, true};
  struct view *fresh = new_view(view->canonical, source, &error);
  if (fresh) fresh->prefaulted = view->prefaulted;
  return fresh;
}

bool view_next_run(struct view *view) {
  size_t start, end = 0;
  if (!bits_next_run(view->open, view->pages, &start, &end)) return false;
  bits_assign(view->open, start, end, false);
  if (view->split || !os_advise(view_page(view, start), (end - start) * PAGE, ADVICE_UNGUARD)) {
    return false;
  }
  memset(&view->entries[start], 0, (end - start) * sizeof *view->entries);
  view->cursor = view->prefaulted = (uint16_t)start;
  view->limit = (uint16_t)end;
  counters.recycled += end - start;
  return true;
}

/* On shared memory, populating for reading leaves the pages writable too. */
void view_prefault(struct view *view, size_t from, size_t to) {
  from = max_size(from, view->prefaulted);
  to = min_size(to, view->limit);
  os_advise(view_page(view, from), (to - from) * PAGE, ADVICE_POPULATE_READ);
  view->prefaulted = (uint16_t)to;
}

struct object view_describe(const struct view *view, uintptr_t address) {
  size_t page = (address - view->region.start) / PAGE;
  if (page >= view->pages) return (struct object){0};
  page = min_size(view_head(view, page), page);
  struct entry entry = view->entries[page];
  if (entry.state == SHADOW_UNUSED || entry.state == SHADOW_TAIL) return (struct object){0};
  return (struct object){entry.state == SHADOW_LIVE ? OBJECT_LIVE : OBJECT_FREED, true,
                         view_page(view, page) + entry.offset, entry.size};
}

bool view_was_seen(const struct view *view, size_t page) {
  size_t end = page + entry_pages(view->entries[page]);
  return bits_find((const uint64_t *)view->seen, page, end, true) < end;
}

size_t view_recycle(struct view *view) {
  memset(view->open, 0, sizeof view->open);
  view->cursor = view->limit = 0;
  if (view->split || view->region.tainted) return 0;
  size_t count = 0;
  for (size_t page = 0, pages; page < view->pages; page += pages) {
    struct entry entry = view->entries[page];
    pages = entry_pages(entry);
    if (entry.state == SHADOW_UNUSED ||
        (entry.state == SHADOW_DEAD && !view_was_seen(view, page))) {
      bits_assign(view->open, page, page + pages, true);
      count += pages;
    }
  }
  return count;
}

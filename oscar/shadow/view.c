#include "shadow/view.h"

#include <string.h>

#include "base/meta.h"
#include "base/os.h"
#include "report/counters.h"
#include "shadow/mark.h"
#include "shadow/module.h"
#include "shadow/quota.h"

enum { FAULT_AROUND = 16, BLOCKS_AT_ONCE = 17 };

static struct view *new_view(uintptr_t canonical, struct source source, long *error) {
  size_t pages = source.bytes / PAGE;
  size_t head = align_up(sizeof(struct view) + pages * sizeof(struct entry), sizeof(uint64_t));
  size_t words = divide_up(pages, 64);
  struct view *view =
      meta_alloc(head + 4 * words * sizeof(uint64_t) + pages * EVENT_COUNT * history_width());
  *error = -ENOMEM;
  if (!view) return NULL;
  view->region.kind = REGION_VIEW;
  view->open = (uint64_t *)((char *)view + head);
  view->holes = view->open + words;
  view->seen = (_Atomic uint64_t *)(view->holes + words);
  view->lingering = view->holes + 2 * words;
  view->traces = view->lingering + words;
  view->canonical = canonical;
  view->pages = view->limit = (uint16_t)pages;
  view->mappings = 1;
  view->by_module = canonical && !source.moved_bytes && module_is_wanted(canonical) &&
                    mark_claim_by_module(&view->region, source) == 0;
  *error = view->by_module ? 0 : mark_claim(&view->region, source.bytes, CHUNK, source);
  if (!*error) return view;
  meta_free(view);
  return NULL;
}

void view_keep_out_of_cores(const struct view *view) {
  os_advise(view->region.start, view->pages * PAGE, MADV_DONTDUMP);
}

struct view *view_create(uintptr_t canonical, size_t pages, long *error) {
  size_t bytes = pages * PAGE;
  *error = quota_check(bytes);
  if (*error) return NULL;
  struct view *view = new_view(canonical, (struct source){canonical, 0, bytes}, error);
  if (!view) return NULL;
  quota_count(1, (long)bytes);
  if (canonical) view_keep_out_of_cores(view);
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
  struct source source = {view->region.start, view->pages * PAGE, view->pages * PAGE};
  struct view *fresh = new_view(view->canonical, source, &error);
  if (!fresh) return NULL;
  fresh->prefaulted = view->prefaulted;
  fresh->by_module = view->by_module;
  return fresh;
}

bool view_unguard(const struct view *view, size_t from, size_t to) {
  uintptr_t start = view_page(view, from);
  size_t bytes = (to - from) * PAGE;
  return view->by_module ? module_restore(start, bytes) : os_advise(start, bytes, ADVICE_UNGUARD);
}

bool view_next_run(struct view *view) {
  size_t start, end = 0;
  if (!bits_next_run(view->open, view->pages, &start, &end)) return false;
  bits_assign(view->open, start, end, false);
  if (view->split || !view_unguard(view, start, end)) return false;
  memset(&view->entries[start], 0, (end - start) * sizeof *view->entries);
  view->cursor = view->prefaulted = (uint16_t)start;
  view->limit = (uint16_t)end;
  counters.recycled += end - start;
  return true;
}

/* On shared memory, populating for reading leaves the pages writable too. A fault also maps the
 * pages around it, if they exist, so then asking for one page of each block takes half the time. */
void view_prefault(struct view *view, size_t from, size_t to, size_t existing) {
  if (view->by_module) existing = 0; /* its faults map one page */
  from = max_size(from, view->prefaulted);
  to = min_size(align_up(to, existing >= to ? FAULT_AROUND : 1), view->limit);
  view->prefaulted = (uint16_t)to;
  if (existing < to || to - from <= 2) {
    os_advise(view_page(view, from), (to - from) * PAGE, ADVICE_POPULATE_READ);
    return;
  }
  struct iovec blocks[BLOCKS_AT_ONCE];
  while (from < to) {
    size_t count = 0;
    for (; from < to && count < BLOCKS_AT_ONCE;
         from = align_down(from, FAULT_AROUND) + FAULT_AROUND) {
      blocks[count++] = (struct iovec){(void *)view_page(view, from), PAGE};
    }
    if (!os_advise_many(blocks, count, ADVICE_POPULATE_READ)) return;
  }
}

struct object view_describe(const struct view *view, uintptr_t address) {
  size_t page = (address - view->region.start) / PAGE;
  if (page >= view->pages) return (struct object){0};
  page = min_size(view_head(view, page), page);
  struct entry entry = view->entries[page];
  if (entry.state == SHADOW_UNUSED || entry.state == SHADOW_TAIL) return (struct object){0};
  return (struct object){entry.state == SHADOW_LIVE ? OBJECT_LIVE : OBJECT_FREED, true,
                         view_page(view, page) + entry.offset, entry.size, view->pooled};
}

bool view_was_seen(const struct view *view, size_t page) {
  size_t end = page + entry_pages(view->entries[page]);
  return bits_find((const uint64_t *)view->seen, page, end, true) < end;
}

void view_forget_seen(struct view *view) {
  bits_assign((uint64_t *)view->seen, 0, view->pages, false);
}

size_t view_recycle(struct view *view) {
  bits_assign(view->open, 0, view->pages, false);
  view->cursor = view->limit = 0;
  if (view->split || view->region.tainted) return 0;
  size_t count = 0;
  for (size_t page = 0, pages; page < view->pages; page += pages) {
    struct entry entry = view->entries[page];
    pages = entry_pages(entry);
    if (entry.state == SHADOW_UNUSED || (entry.state == SHADOW_DEAD && !view_was_seen(view, page) &&
                                         !bits_test(view->lingering, page))) {
      bits_assign(view->open, page, page + pages, true);
      count += pages;
    }
  }
  return count;
}

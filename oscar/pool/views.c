#include "pool/views.h"

#include <string.h>

#include "base/meta.h"
#include "base/os.h"
#include "heap/pressure.h"
#include "report/counters.h"
#include "shadow/mark.h"

enum {
  EMPTY_VIEWS_MAX = 512, /* a free list that cycles through a pool comes back to them */
  PREFAULT_PAGES = 16
};

struct generation {
  uint32_t number, view; /* the view as a chunk word */
};

/* Empty views that are kept. */
static struct list empties;
static size_t empty_count;

struct view *views_at(const struct segment *segment, size_t index) {
  return (struct view *)chunk_region(segment->views[index].view);
}

static size_t count_older(const struct segment *segment, uint32_t number) {
  size_t low = 0, high = segment->view_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (segment->views[middle].number < number) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static void unlist_empty(struct view *view) {
  empty_count -= is_linked(&view->ready);
  list_remove(&view->ready);
}

static bool is_untouched(const struct view *view, size_t from, size_t to) {
  while (from < to && view->entries[from].state == SHADOW_UNUSED) from++;
  return from == to;
}

/* Allocators carve their memory in order, so the pages that follow will be wanted soon. */
static void prefault(const struct view *view, size_t from, size_t to) {
  size_t end = min_size(align_up(to, PREFAULT_PAGES), view->pages);
  size_t block = align_down(to - 1, PREFAULT_PAGES);
  if (!view->split && is_untouched(view, block, end)) {
    os_advise(view_page(view, from), (end - from) * PAGE, ADVICE_POPULATE_READ);
  }
}

static bool take_pages(struct view *view, size_t from, size_t to) {
  if (bits_find(view->open, from, to, false) < to) return false;
  bits_assign(view->open, from, to, false);
  view->offers -= (uint16_t)(to - from);
  if (is_untouched(view, from, to)) {
    prefault(view, from, to);
  } else {
    if (view->split || !view_unguard(view, from, to)) return false;
    os_advise(view_page(view, from), (to - from) * PAGE, ADVICE_POPULATE_READ);
    counters.recycled += to - from;
  }
  unlist_empty(view);
  return true;
}

struct view *views_take(struct segment *segment, size_t from, size_t to) {
  struct pool_page *page = &segment->pages[from];
  bool used_up = true; /* in every view so far */
  for (size_t i = count_older(segment, page->generation); i < segment->view_count; i++) {
    struct view *view = views_at(segment, i);
    bool taken = take_pages(view, from, to);
    used_up = used_up && !bits_test(view->open, from);
    if (used_up) page->generation = segment->views[i].number + 1;
    if (taken) return view;
  }
  return NULL;
}

static bool make_room(struct segment *segment) {
  size_t bytes = segment->view_count * sizeof *segment->views;
  if (segment->views && bytes < meta_size(segment->views)) return true;
  struct generation *views =
      bytes < META_MAX ? meta_alloc(min_size(2 * bytes + CACHE_LINE, META_MAX)) : NULL;
  if (!views) return false;
  if (segment->views) {
    memcpy(views, segment->views, bytes);
    meta_free(segment->views);
  }
  segment->views = views;
  return true;
}

long views_add(struct segment *segment) {
  long error = -ENOMEM;
  struct view *view =
      make_room(segment) ? view_create(segment->start, segment->page_count, &error) : NULL;
  pressure_check_views(!view);
  if (!view) return error;
  view->pooled = true;
  view->limit = 0;
  view->offers = view->pages;
  view->generation = segment->next_generation++;
  bits_assign(view->open, 0, view->pages, true);
  segment->views[segment->view_count++] =
      (struct generation){view->generation, chunk_word_of(&view->region)};
  return 0;
}

void views_bury(struct view *view, size_t page) {
  size_t pages = entry_pages(view->entries[page]);
  view->entries[page].state = SHADOW_DEAD;
  view->objects--;
  view->waste += (uint16_t)pages;
  RELAXED_STORE(pressure_pool_waste, RELAXED_LOAD(pressure_pool_waste) + pages);
}

static void forget_waste(struct view *view) {
  RELAXED_STORE(pressure_pool_waste, RELAXED_LOAD(pressure_pool_waste) - view->waste);
  view->waste = 0;
}

static bool destroy(struct segment *segment, size_t index) {
  struct view *view = views_at(segment, index);
  if (!view_unmap(view)) return false;
  for (size_t page = 0; view->objects; page++) {
    if (view->entries[page].state == SHADOW_LIVE) views_bury(view, page);
  }
  unlist_empty(view);
  forget_waste(view);
  struct generation *place = &segment->views[index];
  memmove(place, place + 1, (--segment->view_count - index) * sizeof *place);
  mark_retire(&view->region);
  return true;
}

void views_settle(struct segment *segment, struct view *view) {
  if (view->objects || is_linked(&view->ready)) return;
  if (view->offers && empty_count < EMPTY_VIEWS_MAX) {
    list_push(&empties, &view->ready);
    empty_count++;
  } else {
    destroy(segment, count_older(segment, view->generation));
  }
}

void views_destroy_all(struct segment *segment) {
  while (segment->view_count) {
    if (!destroy(segment, segment->view_count - 1))
      os_fatal("can't unmap a pool's shadows", -ENOMEM);
  }
  if (segment->views) meta_free(segment->views);
}

/* Pages come back one by one, as the next object may cover only some of them. */
static void reopen(struct view *view) {
  for (size_t page = 0, end; page < view->pages; page = end) {
    end = page + entry_pages(view->entries[page]);
    if (view->entries[page].state != SHADOW_DEAD || bits_test(view->open, page)) continue;
    if (view_was_seen(view, page)) continue;
    for (size_t i = page; end > page + 1 && i < end; i++)
      view->entries[i] = (struct entry){.state = SHADOW_DEAD};
    bits_assign(view->open, page, end, true);
    view->offers += (uint16_t)(end - page);
  }
}

void views_finish_sweep(struct segment *segment, bool reuse) {
  for (size_t i = segment->view_count; i--;) {
    struct view *view = views_at(segment, i);
    if (reuse && !view->objects && destroy(segment, i)) continue;
    if (reuse && !view->split && !view->region.tainted) reopen(view);
    if (reuse) forget_waste(view);
    view_forget_seen(view);
  }
  if (!reuse) return;
  for (uint32_t i = 0; i < segment->view_count; i++) {
    segment->views[i].number = views_at(segment, i)->generation = i;
  }
  segment->next_generation = segment->view_count;
  for (size_t i = 0; i < segment->page_count; i++) {
    if (segment->pages[i].generation)
      segment->pages[i].generation = segment->pages[i].views_made = 0;
  }
}

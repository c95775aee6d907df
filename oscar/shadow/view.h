/* Owns views: single mappings whose pages are handed out as shadows, each to one object.
 *
 * A view aliases a run of canonical pages, or is private memory that needs no alias. Its entries
 * say which object each page serves. Pages are handed out from the open run, [cursor, limit); a
 * fresh view is one run, and a recycled one has several.
 *
 * The owner of a view locks it. Entries are single words, so the fault handler reads them bare. */
#ifndef OSCAR_SHADOW_VIEW_H
#define OSCAR_SHADOW_VIEW_H

#include "base/bits.h"
#include "map/chunks.h"
#include "report/report.h"

enum shadow_state {
  SHADOW_UNUSED, /* no pointer to this page exists */
  SHADOW_LIVE,
  SHADOW_DYING, /* freed, and a thread is revoking it */
  SHADOW_HELD,  /* freed but not revoked, so its slot must not be reused */
  SHADOW_DEAD,
  SHADOW_TAIL /* a later page of an object; `size` is the distance back to its first */
};

#define SHADOW_SIZE_MAX (128 * KIB - 1)

struct entry {
  uint32_t state : 3;
  uint32_t offset : 12; /* of the object in its first page */
  uint32_t size : 17;
};

struct view {
  struct region region;
  uintptr_t canonical; /* 0 for a private view */
  uint16_t pages, cursor, limit;
  uint16_t prefaulted; /* the open run has page-table entries up to here */
  uint16_t objects;    /* live, dying or held */
  uint16_t held;
  uint16_t unrevoked; /* held because revoking failed */
  uint16_t mappings;
  bool pooled;    /* it has no runs: any unused page may be handed out next */
  bool guarded;   /* it may have guards */
  bool by_module; /* the kernel module made it, and keeps its guards */
  bool split;     /* guards were refused, so its pages are unmapped instead */

  /* For the owner. */
  uint8_t arena, lane, watched, half;
  uint16_t waste;      /* pages that died since the last recycling */
  uint16_t offers;     /* a pool's: how many pages are open */
  uint32_t generation; /* a pool's */
  struct shared_slab *slab;
  struct link ready, waiting;

  /* Bitmaps of pages, which follow the entries. */
  uint64_t *open;         /* free to hand out, but in no run */
  uint64_t *holes;        /* unmapped */
  _Atomic uint64_t *seen; /* this sweep found a pointer to them */
  uint64_t *lingering;    /* the first pages of dead objects that keep their slots */
  void *traces;           /* EVENT_COUNT for each page, of history_width */
  struct entry entries[];
};

INLINE uintptr_t view_page(const struct view *view, size_t page) {
  return view->region.start + page * PAGE;
}

/* Even an empty object has a byte, so that it has a page. */
INLINE size_t entry_pages(struct entry entry) {
  return divide_up(entry.offset + max_size(entry.size, 1), PAGE);
}

INLINE size_t view_page_at(const struct view *view, uintptr_t address) {
  return (address - view->region.start) / PAGE;
}

/* Whether a live object starts at `address`. */
INLINE bool view_has_live(const struct view *view, uintptr_t address) {
  size_t page = view_page_at(view, address);
  return page < view->pages && view->entries[page].state == SHADOW_LIVE &&
         view->entries[page].offset == address % PAGE;
}

/* The first page of the object that `page` serves. */
INLINE size_t view_head(const struct view *view, size_t page) {
  struct entry entry = view->entries[page];
  return entry.state == SHADOW_TAIL ? page - entry.size : page;
}

INLINE void view_note(struct view *view, size_t page, enum event event, trace_id trace) {
  size_t index = page * EVENT_COUNT + event;
  if (history_width() == sizeof(uint16_t)) ((uint16_t *)view->traces)[index] = (uint16_t)trace;
  if (history_width() == sizeof(uint32_t)) ((uint32_t *)view->traces)[index] = trace;
}

INLINE trace_id view_trace(const struct view *view, size_t page, enum event event) {
  size_t index = page * EVENT_COUNT + event;
  if (history_width() == sizeof(uint16_t)) return ((const uint16_t *)view->traces)[index];
  return history_width() ? ((const uint32_t *)view->traces)[index] : 0;
}

/* Maps a view at the mark. Returns NULL with -errno in *error. */
struct view *view_create(uintptr_t canonical, size_t pages, long *error);

/* A core dump has the canonical pages, and needs no alias of them. */
void view_keep_out_of_cores(const struct view *view);

/* Revokes every shadow of the view at once. On success, finish with mark_retire. */
MUST_USE bool view_unmap(struct view *view);

/* The same for a view that has no guards or holes, but its page table moves to the mark and serves
 * the fresh view that this returns. NULL if nothing was done. */
struct view *view_refresh(struct view *view);

/* Removes the guards from pages that are mapped. */
MUST_USE bool view_unguard(const struct view *view, size_t from, size_t to);

/* Opens the next run of a recycled view; false if there is none. */
bool view_next_run(struct view *view);

/* Gives an object at byte `offset` of the view its shadow, and returns its address. */
INLINE uintptr_t view_hand_out(struct view *view, size_t offset, size_t size) {
  size_t page = offset / PAGE;
  struct entry entry = {SHADOW_LIVE, offset % PAGE, size};
  size_t pages = entry_pages(entry);
  view->entries[page] = entry;
  for (size_t i = 1; i < pages; i++) view->entries[page + i] = (struct entry){SHADOW_TAIL, 0, i};

  view->objects++;
  return view->region.start + offset;
}

/* Fills the page table for [from, to), as far as the open run goes: far cheaper than faults. The
 * first `existing` canonical pages are likely to be in memory. */
void view_prefault(struct view *view, size_t from, size_t to, size_t existing);

struct object view_describe(const struct view *view, uintptr_t address);

/* After a scan: whether any page of the object that starts at `page` was seen. */
bool view_was_seen(const struct view *view, size_t page);

void view_forget_seen(struct view *view);

/* After a scan: makes the pages that no pointer reaches available through view_next_run. Returns
 * how many there are. */
size_t view_recycle(struct view *view);

#endif

#include "pool/pieces.h"

#include <string.h>

#include "base/bits.h"
#include "base/meta.h"

struct piece {
  uint64_t from : 13, to : 13;
  uint64_t shadow_page : 38;
};

enum { CAPACITY_MIN = CACHE_LINE / sizeof(struct piece) };

/* The part of [start, end) that lies in the page of `start`. */
struct slice {
  struct pool_page *page; /* NULL if its segment has no record */
  size_t from, to;
  uintptr_t next; /* where the rest begins */
};

static struct slice slice_at(const struct pool *pool, uintptr_t start, uintptr_t end) {
  struct segment *segment = segment_at(pool, start);
  if (!segment) return (struct slice){.next = start + SEGMENT - (start - pool->start) % SEGMENT};
  uintptr_t base = align_down(start, PAGE);
  return (struct slice){&segment->pages[segment_page_at(segment, start)], start - base,
                        min_size(end - base, PAGE), base + PAGE};
}

/* How many pieces end at or before `offset`. */
static size_t count_before(const struct pool_page *page, size_t offset) {
  size_t low = 0, high = page->piece_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (page->pieces[middle].to <= offset) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

uintptr_t pieces_find(const struct pool *pool, uintptr_t start, uintptr_t end) {
  for (struct slice slice; start < end; start = slice.next) {
    slice = slice_at(pool, start, end);
    size_t index = slice.page ? count_before(slice.page, slice.from) : 0;
    if (!slice.page || index == slice.page->piece_count) continue;
    struct piece piece = slice.page->pieces[index];
    if (piece.from < slice.to)
      return (uintptr_t)piece.shadow_page * PAGE + max_size(piece.from, slice.from);
  }
  return 0;
}

static bool make_room(struct pool_page *page) {
  size_t count = page->piece_count;
  if (count && (count + 1) * sizeof(struct piece) <= meta_size(page->pieces)) return true;
  struct piece *pieces = meta_alloc(max_size(count + count / 2, CAPACITY_MIN) * sizeof *pieces);
  if (!pieces) return false;
  if (count) {
    memcpy(pieces, page->pieces, count * sizeof *pieces);
    meta_free(page->pieces);
  }
  page->pieces = pieces;
  return true;
}

bool pieces_add(struct pool *pool, uintptr_t start, uintptr_t end, uintptr_t shadow) {
  struct slice slice;
  for (uintptr_t at = start; at < end; at = slice.next, shadow += PAGE) {
    struct segment *segment = segment_need(pool, at);
    slice = slice_at(pool, at, end);
    if (!segment || !slice.page || !make_room(slice.page)) {
      pieces_remove(pool, start, at);
      return false;
    }
    size_t index = count_before(slice.page, slice.from), page = segment_page_at(segment, at);
    struct piece *place = &slice.page->pieces[index];
    memmove(place + 1, place, (slice.page->piece_count++ - index) * sizeof *place);
    *place = (struct piece){slice.from, slice.to, shadow / PAGE};
    bits_assign(segment->used, page, page + 1, true);
  }
  return true;
}

void pieces_remove(const struct pool *pool, uintptr_t start, uintptr_t end) {
  for (struct slice slice; start < end; start = slice.next) {
    slice = slice_at(pool, start, end);
    struct pool_page *page = slice.page;
    if (!page || !page->piece_count) continue;
    size_t first = count_before(page, slice.from), last = count_before(page, slice.to);
    memmove(page->pieces + first, page->pieces + last,
            (page->piece_count - last) * sizeof *page->pieces);
    page->piece_count -= (uint16_t)(last - first);
    if (!page->piece_count) meta_free(page->pieces);
  }
}

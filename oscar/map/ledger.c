#include "map/ledger.h"

#include <string.h>
#include <sys/mman.h>

#include "base/layout.h"
#include "base/lock.h"
#include "base/os.h"

static size_t count;
static bool incomplete;

/* Highest first, which is the order in which the kernel hands out addresses. */
static struct mapping *entries(void) {
  return (struct mapping *)areas[AREA_LEDGER].start;
}

/* How many entries end above `address`. */
static size_t count_above(uintptr_t address) {
  size_t low = 0, high = count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (entries()[middle].end > address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static bool alike(const struct mapping *a, const struct mapping *b) {
  return a->protection == b->protection && a->shared == b->shared && a->written == b->written &&
         a->device == b->device;
}

/* Makes [start, end) hold `mapping`, or nothing if that is NULL. */
static void replace(uintptr_t start, uintptr_t end, const struct mapping *mapping) {
  if (start >= end) return;
  if (!area_grow(AREA_LEDGER, (count + 2) * sizeof *mapping)) {
    incomplete = true;
    return;
  }
  /* Entries that only touch the range are taken out too, so that they can merge with it. */
  size_t last = count_above(start ? start - 1 : 0), first = last;
  while (first && entries()[first - 1].start <= end) first--;

  struct mapping pieces[3];
  size_t used = 0;
  if (first < last && entries()[first].end > end) {
    pieces[used] = entries()[first];
    pieces[used++].start = end;
  }
  if (mapping) pieces[used++] = *mapping;
  if (first < last && entries()[last - 1].start < start) {
    pieces[used] = entries()[last - 1];
    pieces[used++].end = start;
  }
  size_t merged = 0;
  for (size_t i = 0; i < used; i++) {
    if (merged && pieces[merged - 1].start == pieces[i].end &&
        alike(&pieces[merged - 1], &pieces[i])) {
      pieces[merged - 1].start = pieces[i].start;
    } else {
      pieces[merged++] = pieces[i];
    }
  }
  if (first + merged != last) {
    memmove(entries() + first + merged, entries() + last, (count - last) * sizeof *pieces);
  }
  memcpy(entries() + first, pieces, merged * sizeof *pieces);
  count = count - (last - first) + merged;
}

bool ledger_next(struct mapping *mapping, uintptr_t end) {
  uintptr_t from = mapping->end;
  size_t above = from < end ? count_above(from) : 0;
  if (!above || entries()[above - 1].start >= end) return false;
  *mapping = entries()[above - 1];
  mapping->start = max_size(mapping->start, from);
  mapping->end = min_size(mapping->end, end);
  return true;
}

void ledger_add(struct mapping mapping) {
  lock(LOCK_LEDGER);
  replace(mapping.start, mapping.end, &mapping);
  unlock(LOCK_LEDGER);
}

void ledger_remove(uintptr_t start, uintptr_t end) {
  lock(LOCK_LEDGER);
  replace(start, end, NULL);
  unlock(LOCK_LEDGER);
}

void ledger_protect(uintptr_t start, uintptr_t end, int protection) {
  lock(LOCK_LEDGER);
  while (start < end) {
    struct mapping piece = {.end = start};
    bool found = ledger_next(&piece, end);
    /* Memory that the program did not map itself: globals, a stack, or the heap. */
    if (!found || piece.start > start) {
      piece = (struct mapping){.start = start, .end = found ? piece.start : end, .written = true};
    }
    piece.protection = (uint8_t)(protection & (PROT_READ | PROT_WRITE | PROT_EXEC));
    piece.written |= (protection & PROT_WRITE) != 0;
    replace(piece.start, piece.end, &piece);
    start = piece.end;
  }
  unlock(LOCK_LEDGER);
}

long ledger_remap(const long args[6]) {
  uintptr_t from = (uintptr_t)args[0], old_end = from + align_up((size_t)args[1], PAGE);
  lock(LOCK_LEDGER);
  long to = arch_syscall(SYS_mremap, args);
  if (!os_failed(to)) {
    /* It was one mapping, or is treated as the most open of them. */
    struct mapping moved = {.protection = PROT_READ | PROT_WRITE, .written = true},
                   first = {.end = from};
    if (ledger_next(&first, max_size(old_end, from + PAGE)) && first.start == from &&
        first.end >= old_end)
      moved = first;
    moved.start = (uintptr_t)to;
    moved.end = moved.start + align_up((size_t)args[2], PAGE);
    if (!(args[3] & MREMAP_DONTUNMAP)) replace(from, old_end, NULL);
    replace(moved.start, moved.end, &moved);
  }
  unlock(LOCK_LEDGER);
  return to;
}

bool ledger_covers(uintptr_t address) {
  lock(LOCK_LEDGER);
  bool covered = ledger_next(&(struct mapping){.end = address}, address + 1);
  unlock(LOCK_LEDGER);
  return covered;
}

bool ledger_apply(uintptr_t start, size_t bytes, int extra) {
  for (struct mapping mapping = {.end = start}; ledger_next(&mapping, start + bytes);) {
    if (!os_protect(mapping.start, mapping.end - mapping.start, mapping.protection | extra))
      return false;
  }
  return true;
}

bool ledger_is_complete(void) {
  return !incomplete;
}

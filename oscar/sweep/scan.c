#include "sweep/scan.h"

#include <string.h>

#include "base/bits.h"
#include "base/os.h"
#include "map/units.h"
#include "shadow/view.h"

enum { BLOCK_WORDS = 8, PREFETCH_BYTES = 4096 };
#define WORK_KEPT (256 * KIB)

static bool marking_shadows, marking_slots;
static _Atomic size_t reached_count;

/* One bit for each granule of the private area. Unlike the slot states it needs no descriptor and
 * no division. Almost every pointer stops here. */
static uint64_t *condemned(void) {
  return (uint64_t *)areas[AREA_CONDEMNED].start;
}

static uintptr_t *reached(void) {
  return (uintptr_t *)areas[AREA_WORK].start;
}

struct arch_features scan_features(void) {
  static struct arch_features features;
  static bool known;
  if (!known) features = arch_detect();
  known = true;
  return features;
}

bool scan_provide(size_t span) {
  return area_grow(AREA_CONDEMNED, span / GRANULE / 8 + sizeof(uint64_t)) &&
         area_grow(AREA_WORK, span / 128);
}

void scan_begin(bool shadows) {
  marking_shadows = shadows;
  marking_slots = false;
  reached_count = 0;
  scan_features();
}

void scan_condemn(uintptr_t start, uintptr_t end) {
  uintptr_t base = areas[AREA_PRIVATE].start;
  bits_assign(condemned(), (start - base) / GRANULE, (end - base) / GRANULE, true);
  marking_slots = true;
}

void scan_acquit(uintptr_t start, uintptr_t end) {
  uintptr_t base = areas[AREA_PRIVATE].start;
  bits_assign(condemned(), (start - base) / GRANULE, (end - base) / GRANULE, false);
}

static size_t reached_capacity(void) {
  return areas[AREA_WORK].mapped / sizeof(uintptr_t);
}

/* Few are usually reached, so go on with less. */
void scan_expect(size_t objects) {
  while (!area_grow(AREA_WORK, objects * sizeof(uintptr_t))) objects /= 2;
}

size_t scan_reached_count(void) {
  return min_size(RELAXED_LOAD(reached_count), reached_capacity());
}

bool scan_overflowed(void) {
  return reached_count > reached_capacity();
}

void scan_end(void) {
  size_t bytes = align_up(scan_reached_count() * sizeof(uintptr_t), PAGE);
  if (bytes > WORK_KEPT) os_advise((uintptr_t)reached(), bytes, MADV_DONTNEED);
}

static void add_reached(uintptr_t start) {
  size_t index = reached_count++;
  if (index < reached_capacity()) reached()[index] = start;
}

/* ---- Marking ---- */

static NOINLINE void reach_slot(size_t offset) {
  const struct slab *slab = unit_at_offset(offset);
  size_t index = slot_index(slab, areas[AREA_PRIVATE].start + offset);
  _Atomic uint8_t *state = (_Atomic uint8_t *)&slab->states[index];
  if (RELAXED_LOAD(*state) == SLOT_FREED && atomic_exchange(state, SLOT_REACHED) == SLOT_FREED) {
    add_reached(slot_start(slab, index));
  }
}

INLINE void reach_page(size_t offset) {
  _Atomic uint32_t *word = &chunk_words()[offset / CHUNK];
  uint32_t value = RELAXED_LOAD(*word);
  struct region *region = chunk_region(value);
  if (!region && value) RELAXED_STORE(*word, value | CHUNK_SEEN);
  if (!region || region->kind != REGION_VIEW) return;

  struct view *view = (struct view *)region;
  size_t page = view_page_at(view, areas[AREA_SHADOWS].start + offset);
  if (page >= view->pages) return;
  if (view->held) page = view_head(view, page);
  uint64_t bit = 1UL << page % 64;
  if (RELAXED_LOAD(view->seen[page / 64]) & bit) return;
  if (atomic_fetch_or(&view->seen[page / 64], bit) & bit) return;
  if (view->held && view->entries[page].state == SHADOW_HELD) {
    add_reached(view_page(view, page));
  }
}

/* A shadow has no spare byte, so a pointer to its end may be the first byte of the next page. */
static void reach_shadow(size_t offset, size_t span) {
  if (offset < span) reach_page(offset);
  if (offset && offset % PAGE == 0) reach_page(offset - 1);
}

struct reached scan_reached(size_t index) {
  uintptr_t start = reached()[index];
  const struct slab *slab = slab_at(start);
  if (slab) return (struct reached){start, start + slab->slot_size, slab_is_readable(slab)};
  const struct view *view = (const struct view *)region_at(start);
  struct entry entry = view->entries[view_page_at(view, start)];
  start += entry.offset;
  return (struct reached){start, start + align_up(entry.size, GRANULE), !view->region.tainted};
}

/* ---- Scanning ---- */

INLINE size_t offset_in(uintptr_t word, uintptr_t base) {
  return (word - base) & ARCH_ADDRESS_MASK;
}

static void find_slots_scalar(const uintptr_t *words, const uintptr_t *end) {
  uintptr_t base = areas[AREA_PRIVATE].start;
  size_t span = units_span;
  for (; words < end; words++) {
    size_t offset = offset_in(*words, base);
    if (offset < span && bits_test(condemned(), offset / GRANULE)) reach_slot(offset);
  }
}

ARCH_AVX2 static const uintptr_t *find_slots_avx2(const uintptr_t *words, const uintptr_t *end) {
  uintptr_t base = areas[AREA_PRIVATE].start;
  size_t span = units_span;
  const uint64_t *bits = condemned();
  for (; words + BLOCK_WORDS <= end; words += BLOCK_WORDS) {
    __builtin_prefetch((const char *)words + PREFETCH_BYTES);
    if (!arch_filter_words(words, base, span)) continue;
    /* Which words are pointers is too hard to predict. The others test the clear bit at the end. */
    uint64_t hit = 0;
#pragma GCC unroll 8
    for (int i = 0; i < BLOCK_WORDS; i++) {
      size_t granule = min_size(offset_in(words[i], base), span) / GRANULE;
      hit |= bits[granule / 64] >> granule % 64;
    }
    if (UNLIKELY(hit & 1)) find_slots_scalar(words, words + BLOCK_WORDS);
  }
  return words;
}

static void find_shadows_scalar(const uintptr_t *words, const uintptr_t *end) {
  uintptr_t base = areas[AREA_SHADOWS].start;
  size_t span = chunk_count * CHUNK;
  for (; words < end; words++) {
    size_t offset = offset_in(*words, base);
    if (offset <= span) reach_shadow(offset, span);
  }
}

ARCH_AVX2 static const uintptr_t *find_shadows_avx2(const uintptr_t *words, const uintptr_t *end) {
  uintptr_t base = areas[AREA_SHADOWS].start;
  size_t span = chunk_count * CHUNK;
  for (; words + BLOCK_WORDS <= end; words += BLOCK_WORDS) {
    for (unsigned hits = arch_filter_words(words, base, span + 1); hits; hits &= hits - 1) {
      /* The kernel may be writing the word for a sleeping thread, so check it again. */
      size_t offset = offset_in(words[__builtin_ctz(hits)], base);
      if (offset <= span) reach_shadow(offset, span);
    }
  }
  return words;
}

void scan_range(uintptr_t start, uintptr_t end) {
  const uintptr_t *words = (const uintptr_t *)align_up(start, sizeof *words);
  const uintptr_t *last = (const uintptr_t *)align_down(end, sizeof *words);
  bool wide = scan_features().avx2;
  if (marking_slots) find_slots_scalar(wide ? find_slots_avx2(words, last) : words, last);
  if (marking_shadows) find_shadows_scalar(wide ? find_shadows_avx2(words, last) : words, last);
}

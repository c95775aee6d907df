/* The table from any address of the shadow range to the region that lies there: one word for each
 * chunk. shadow/mark.h writes it under LOCK_MARK; anyone may read it without a lock. */
#ifndef OSCAR_MAP_CHUNKS_H
#define OSCAR_MAP_CHUNKS_H

#include "base/layout.h"
#include "base/list.h"

enum region_kind { REGION_VIEW = 1, REGION_LARGE, REGION_LONE };

/* The first member of the record of a view, a lone shadow or a large object. It starts on a chunk.
 */
struct region {
  struct link link; /* on its owner's list */
  uintptr_t start;
  uint32_t chunks;
  uint8_t kind;
  bool retired;         /* unmapped, and kept only as history for reports */
  _Atomic bool tainted; /* the program changed its protection or gave advice for it */
  uint32_t traces[2];   /* of a region that is one object; see report/history.h */
};

/* A word is vacant, a mix of these flags, or the place of a region's record. */
enum {
  CHUNK_VACANT = 0,
  CHUNK_DEAD = 1,
  CHUNK_TAIL = 2, /* of the same dead region as the chunk before */
  CHUNK_SEEN = 4, /* this sweep found a pointer to it */
  CHUNK_FLAGS = 7
};

/* How many chunks have a word. */
SHARED_VARIABLE _Atomic size_t chunk_count;

INLINE _Atomic uint32_t *chunk_words(void) {
  return (_Atomic uint32_t *)areas[AREA_CHUNKS].start;
}

INLINE uint32_t chunk_word_of(const struct region *region) {
  return (uint32_t)(((uintptr_t)region - layout_base()) / CACHE_LINE);
}

INLINE struct region *chunk_region(uint32_t word) {
  return word > CHUNK_FLAGS ? (struct region *)(layout_base() + (size_t)word * CACHE_LINE) : NULL;
}

INLINE uint32_t chunk_word_at(uintptr_t address) {
  size_t index = (address - areas[AREA_SHADOWS].start) / CHUNK;
  return index < chunk_count ? chunk_words()[index] : CHUNK_VACANT;
}

INLINE struct region *region_at(uintptr_t address) {
  return chunk_region(chunk_word_at(address));
}

#endif

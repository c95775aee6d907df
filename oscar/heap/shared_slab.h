/* Owns shared slabs: the canonical memory that views alias, and which of its granules are taken.
 *
 * A slab has no size class. A view needs one object on each page, whatever its size, so objects of
 * many sizes share a slab, a view and a page. Only the first `pages` of a slab are in use.
 *
 * The arena that holds a slab locks it. Making and releasing slabs takes LOCK_SHARED_SLABS. */
#ifndef OSCAR_HEAP_SHARED_SLAB_H
#define OSCAR_HEAP_SHARED_SLAB_H

#include "base/bits.h"
#include "base/list.h"

#define PAGE_GRANULES (PAGE / GRANULE)
#define NO_ROOM SIZE_MAX

struct shared_slab {
  struct link roomy; /* on its lane's list while it is worth making views of */
  uintptr_t start;
  uint32_t pages;
  uint32_t views;
  uint32_t existing;     /* a hint: how far views have brought its pages into memory */
  uint32_t mapped_pages; /* a hint: how far fork has filled the canonical page table */
  uint32_t granules;     /* taken */
  uint32_t reopen_at;    /* a crowded slab is roomy again when `granules` falls to this */
  uint64_t taken[CHUNK / GRANULE / 64];
};

INLINE size_t granules_for(size_t size) {
  return divide_up(max_size(size, 1), GRANULE);
}

/* Returns NULL with -errno in *error. */
struct shared_slab *shared_slab_create(size_t pages, long *error);

void shared_slab_widen(struct shared_slab *slab, size_t pages);

/* For a slab with no objects and no views. A few are kept; the rest go back to the system. */
void shared_slab_release(struct shared_slab *slab);

/* Returns the kept ones too. True if there were any. */
bool shared_slabs_trim(void);

/* In a fork child, for the slabs that have gone back: a dump would bring their pages in again. */
void shared_slabs_keep_out_of_cores(void);

/* Returns the slab's unused pages to the system. True if there were any. */
bool shared_slab_trim(struct shared_slab *slab);

/* The byte offset of a gap for `size` bytes within pages [from, to), or NO_ROOM. */
size_t shared_slab_find(const struct shared_slab *slab, size_t from, size_t to, size_t size,
                        size_t alignment);

INLINE void shared_slab_assign(struct shared_slab *slab, size_t offset, size_t granules,
                               bool taken) {
  bits_assign(slab->taken, offset / GRANULE, offset / GRANULE + granules, taken);
  slab->granules += (uint32_t)(taken ? granules : -granules);
}

/* Steps [*from, *to) to the next run of pages that hold objects. Begin with *to at 0. */
bool shared_slab_next_used(const struct shared_slab *slab, size_t *from, size_t *to);

/* With the world stopped or every lock held: slab i lies i chunks into the canonical area, and is
 * NULL while released. */
size_t shared_slab_count(void);
struct shared_slab *shared_slab_at(size_t index);

/* The bytes of all slabs in use. */
size_t shared_slabs_bytes(void);

#endif

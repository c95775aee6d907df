/* Owns private slabs, which hold the objects that have no shadow, and the units that they are cut
 * from (map/units.h).
 *
 * Outside the plain heap, slots become vacant only in a sweep, which then lists the slabs that have
 * any. So between sweeps the lists only shrink, and taking from them needs no lock. Making a slab
 * takes LOCK_PRIVATE_SLABS. Every call is made inside a critical section. */
#ifndef OSCAR_HEAP_PRIVATE_SLAB_H
#define OSCAR_HEAP_PRIVATE_SLAB_H

#include <oscar/oscar.h>

#include "map/units.h"
#include "report/report.h"

/* Small slabs waste less while partly used, and big ones are quicker to work through. */
enum { BUSY_SLABS = 4, BUSY_UNITS = 4, SLAB_GROUPS_MAX = BUSY_UNITS * UNIT / GRANULE / SLOT_GROUP };

INLINE size_t slab_groups(const struct slab *slab) {
  return divide_up(slab->slots, SLOT_GROUP);
}

/* A slab of the class with a vacant slot, now the caller's alone to allocate from; or NULL. */
struct slab *private_slab_take(size_t size_class, bool busy);

/* A new one, or NULL. */
struct slab *private_slab_create(size_t size_class, bool busy, uint8_t depot);

/* A zeroed object in a slab of its own, or NULL. */
void *private_slab_alloc_span(size_t size, size_t alignment, uint8_t depot);

/* For the plain heap: breaks up a slab that nothing uses. */
void private_slab_dissolve(struct slab *slab);

/* These return vacant pages to the system, and say whether there were any. For the first, nobody
 * else may be taking the slab's slots. */
bool private_slab_return_pages(struct slab *slab);
bool private_slabs_return_units(void);

/* Sets a bit for each slot that is in `state`, and returns whether there are any. */
bool private_slab_match(const struct slab *slab, enum slot_state state,
                        uint64_t bits[SLAB_GROUPS_MAX]);

size_t private_slab_count(const struct slab *slab, enum slot_state state);

/* Takes no lock. */
struct object private_slab_describe(uintptr_t address);

/* The bytes of all slabs. */
size_t private_slabs_bytes(void);

/* The same, less the vacant slots that no thread has taken yet. */
size_t private_slabs_used_bytes(void);

void private_slabs_add_stats(struct oscar_stats *stats);

/* ---- With the world stopped ---- */

/* The slab after `slab` by address, or the first after NULL. */
struct slab *private_slab_next(const struct slab *slab);

/* Lists the slabs with vacant slots anew, and breaks up the empty ones. No thread may own one. */
void private_slabs_relist(void);

/* Returns vacant pages to the system, past about `keep` bytes of them. */
void private_slabs_return(size_t keep);

#endif

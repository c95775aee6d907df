/* Owns the way from canonical bytes to their shadow. Each page has a sorted array of pieces: the
 * parts of it that live shadows cover. A page bounds its length, so looking up takes constant time.
 *
 * Ranges are canonical and lie within `pool`. LOCK_POOL is held. */
#ifndef OSCAR_POOL_PIECES_H
#define OSCAR_POOL_PIECES_H

#include "pool/memory.h"

/* The shadow address of the first byte in the range that has one, or 0. */
uintptr_t pieces_find(const struct pool *pool, uintptr_t start, uintptr_t end);

/* The range overlaps no piece. False, with nothing changed, if memory is short. */
MUST_USE bool pieces_add(struct pool *pool, uintptr_t start, uintptr_t end, uintptr_t shadow);

/* Removes the pieces in the range, which cuts none of them. */
void pieces_remove(const struct pool *pool, uintptr_t start, uintptr_t end);

#endif

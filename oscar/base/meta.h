/* Owns the memory of Oscar's own records, far from any object and never scanned by a sweep.
 *
 * Records of one size share a block, and an empty block goes back to the system. The area stays
 * mapped, so a reader that races with meta_free sees stale data but never faults. Takes LOCK_META.
 */
#ifndef OSCAR_BASE_META_H
#define OSCAR_BASE_META_H

#include "base/common.h"

#define META_MAX (63 * KIB)

/* Zeroed, and aligned to a cache line; or NULL. */
void *meta_alloc(size_t bytes);
void meta_free(void *record);

/* How many bytes of the record may be used. Those past the request may not be zero. */
size_t meta_size(const void *record);

#endif

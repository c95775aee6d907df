/* Shadows for the objects of a custom allocator.
 *
 * The allocator takes its memory from oscar_pool_map and keeps using those addresses, the canonical
 * ones, for its own bookkeeping. It hands each object out as a shadow, and revokes the shadow when
 * the object comes back. Oscar keeps its records elsewhere, so objects need no header.
 *
 * Link with -loscar, or run on the patched glibc. All calls are thread-safe, and they keep errno
 * unless they fail. Misuse aborts the process with a report. */
#ifndef OSCAR_POOL_H
#define OSCAR_POOL_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OSCAR_POOL_SIZE_MAX ((size_t)64 << 30)
#define OSCAR_POOL_ALIGNMENT ((size_t)2 << 20)

/* Zeroed memory, of which a fork child gets its own copy. The size is rounded up to whole pages.
 * Returns NULL with errno set to EINVAL if `size` is 0, or else to ENOMEM. */
void *oscar_pool_map(size_t size);

/* Revokes all of the pool's shadows and unmaps it. Does nothing with NULL. */
void oscar_pool_unmap(void *pool);

/* A new address for `size` bytes of a pool, with the same offset in its page. The range must not be
 * empty or overlap one that has a shadow. Returns NULL with ENOMEM if no shadow can be had. */
void *oscar_shadow(void *canonical, size_t size);

/* Revokes a shadow that oscar_shadow returned, at once in every mode, and returns its canonical
 * address. Returns NULL with ENOMEM if that failed: the shadow is then still live, and its range
 * must not be reused. */
void *oscar_unshadow(void *shadow);

/* Revokes every shadow within `size` bytes of a pool, as a region allocator needs. No shadow may
 * cross either end. Returns 0, or -1 with ENOMEM if some are still live. */
int oscar_unshadow_range(void *canonical, size_t size);

/* Translate the address of any byte of a live shadow, in constant time. They return NULL for every
 * other address. */
void *oscar_canonical(const void *shadow);
void *oscar_shadow_of(const void *canonical);

#ifdef __cplusplus
}
#endif

#endif

/* Owns the descriptor of the kernel module, whose views can revoke pages where guards can't.
 *
 * It is opened for the first shared view, and only if it is needed. The program may close or reuse
 * it, so a call that fails opens it again if need be, under LOCK_MARK, and is made once more. */
#ifndef OSCAR_SHADOW_MODULE_H
#define OSCAR_SHADOW_MODULE_H

#include <sys/uio.h>

#include "base/common.h"

/* Whether to ask the module for a view of `canonical`. */
bool module_is_wanted(uintptr_t canonical);

/* Whether it was wanted for lack of guards, be it there or not. */
bool module_is_needed(void);

/* Whether it has served this process, and still can. */
bool module_is_working(void);

/* Returns 0 or -errno: -EEXIST rather than replace a mapping. */
MUST_USE long module_map(uintptr_t canonical, size_t bytes, uintptr_t to);

/* The same for a fork child whose parent just saw it working. Uses no TLS. */
MUST_USE bool module_map_in_child(uintptr_t canonical, size_t bytes, uintptr_t to);

/* At most 1024 ranges. On failure, some may be revoked. */
MUST_USE bool module_revoke(const struct iovec *ranges, size_t count);
MUST_USE bool module_restore(uintptr_t start, size_t bytes);

#endif

/* The calls of <oscar/pool.h>, without errno. Make them outside any critical section. */
#ifndef OSCAR_POOL_POOL_H
#define OSCAR_POOL_POOL_H

#include "shadow/lone.h"
#include "shadow/view.h"

/* These return 0 or false where the public call fails. */
uintptr_t pool_map(size_t bytes);
void pool_unmap(uintptr_t start);
uintptr_t pool_shadow(uintptr_t canonical, size_t size, uintptr_t site);
uintptr_t pool_unshadow(uintptr_t shadow, uintptr_t site);
bool pool_unshadow_range(uintptr_t canonical, size_t size, uintptr_t site);
uintptr_t pool_canonical(uintptr_t shadow);
uintptr_t pool_shadow_of(uintptr_t canonical);

/* With the world stopped. */
void pools_each_view(void (*visit)(struct view *, void *), void *argument);

#endif

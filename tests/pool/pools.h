/* The pool calls, with every result checked. */
#ifndef OSCAR_TESTS_POOL_POOLS_H
#define OSCAR_TESTS_POOL_POOLS_H

#include <oscar/pool.h>

#include "support/memory.h"

/* So that a subject links without liboscar.so, and gets the calls from its route. */
#pragma weak oscar_pool_map
#pragma weak oscar_pool_unmap
#pragma weak oscar_shadow
#pragma weak oscar_unshadow
#pragma weak oscar_unshadow_range
#pragma weak oscar_canonical
#pragma weak oscar_shadow_of

char *new_pool(size_t size);
char *shadow(char *canonical, size_t size);
/* A new shadow, through which every byte is set to `byte`. */
char *shadow_filled(char *canonical, size_t size, int byte);
void unshadow(char *alias, const char *canonical);
/* Both ends of the shadow translate both ways. */
void check_live(const char *alias, const char *canonical, size_t size);
/* No page of the shadow can be read, and its ends translate to nothing. */
void check_dead(const char *alias, size_t size);

#endif

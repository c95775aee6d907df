/* Asks the kernel which pages hold data, so that a sweep skips the rest. The descriptor is open
 * only while the world is stopped. Without it (a chroot, a changed user) mincore may do; if not,
 * nothing is skipped. */
#ifndef OSCAR_SWEEP_PAGEMAP_H
#define OSCAR_SWEEP_PAGEMAP_H

#include "base/common.h"

/* `in_memory` is true if the kernel vouches that the pages are there, whatever their protection. */
typedef void (*pagemap_visitor)(uintptr_t start, uintptr_t end, bool in_memory);

void pagemap_open(void);
void pagemap_close(void);

/* Whether pagemap_each is quick even over the whole address space. */
bool pagemap_can_search(void);

/* Visits the pages of the range that the process has written, or for `shared` memory has touched.
 * False if the kernel stopped answering. */
MUST_USE bool pagemap_each(uintptr_t start, uintptr_t end, bool shared, pagemap_visitor visit);

/* A child has no page-table entries for shared memory, though its parent filled it. */
void pagemap_after_fork(void);

#endif

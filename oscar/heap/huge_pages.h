/* Decides whether the quarantine's slabs ask for huge pages. They make a growing heap cheaper to
 * fill and to sweep, and waste little once it is a few times their size. But a virtual machine that
 * gives free memory back to its host takes milliseconds to touch one, so first touches are timed
 * while the heap is small. A plain heap leaves them to the system's policy, as glibc does.
 *
 * In the quarantine, call these under LOCK_PRIVATE_SLABS or with the world stopped. */
#ifndef OSCAR_HEAP_HUGE_PAGES_H
#define OSCAR_HEAP_HUGE_PAGES_H

#include "base/common.h"

/* The private area has grown from `before` bytes. Nothing uses the new part yet. */
void huge_pages_note_growth(size_t before);

/* Before pages go back to the system, which would fill the gaps again to make huge ones. */
void huge_pages_stop(void);

#endif

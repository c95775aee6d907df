/* The sweep's work on views and shared slabs: it scans their live objects, releases held slots, and
 * offers the dead shadows of pinned views for reuse. The world is stopped. */
#ifndef OSCAR_HEAP_RECYCLE_H
#define OSCAR_HEAP_RECYCLE_H

#include "base/common.h"

/* Returns how many objects are held. Until recycle_end, their slots look vacant, so that only the
 * ones that are reached get scanned. */
size_t recycle_begin(void);

/* Safe to run on several threads, for different slabs. */
void recycle_scan_slab(size_t index);

void recycle_scan_private_views(void);

/* `complete` if the scan saw everything, and `reuse` if dead shadows may be handed out again.
 * Returns the number of objects that are still held. */
size_t recycle_end(bool complete, bool reuse);

#endif

/* The sweep's work on private slabs: it names their freed slots, scans their live ones, and
 * releases the freed ones that nothing reached. The world is stopped. */
#ifndef OSCAR_HEAP_QUARANTINE_H
#define OSCAR_HEAP_QUARANTINE_H

#include "base/common.h"

struct quarantine_outcome {
  size_t kept_objects, kept_bytes;
  uintptr_t late_write; /* with zero=1, a byte that was written after its free; or 0 */
};

/* Returns the number of freed objects. */
size_t quarantine_begin(void);

/* Scans the slab that starts at unit `index`, if it is surely readable. Safe to run on several
 * threads, for different units. */
void quarantine_scan_unit(size_t index);

/* Scans the other slabs. */
void quarantine_scan_foreign(void);

/* Releases slots only if the scan was `complete`. */
struct quarantine_outcome quarantine_end(bool complete);

#endif

/* Owns the search for pointers. A word counts as one if, without its tag bits, it lies in a
 * quarantined slot or a dead shadow. Those are then marked, and their own contents are scanned.
 *
 * The world is stopped from scan_begin to scan_end. scan_range may run on several threads. */
#ifndef OSCAR_SWEEP_SCAN_H
#define OSCAR_SWEEP_SCAN_H

#include "base/common.h"

/* Sets aside what a sweep of `span` bytes of the private area needs, since it must also work when
 * memory has run out. Call it under LOCK_PRIVATE_SLABS. */
MUST_USE bool scan_provide(size_t span);

/* `shadows` says whether to mark views and dead chunks too. */
void scan_begin(bool shadows);

/* Names freed slots of the private area, which the scan is to look for. */
void scan_condemn(uintptr_t start, uintptr_t end);

/* Call once, before scanning, with the number of freed objects that could be reached. */
void scan_expect(size_t objects);

/* The range must be readable. */
void scan_range(uintptr_t start, uintptr_t end);

/* Freed objects, in the order in which they were reached. Scanning one may add more. */
struct reached {
  uintptr_t start, end;
  bool plain; /* surely readable and writable */
};
size_t scan_reached_count(void);
struct reached scan_reached(size_t index);

/* Whether some could not be listed. */
bool scan_overflowed(void);

/* Undoes scan_condemn. */
void scan_acquit(uintptr_t start, uintptr_t end);

void scan_end(void);

struct arch_features scan_features(void);

#endif

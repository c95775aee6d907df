/* Owns the search for pointers. A word counts as one if, without its tag bits, it lies in a
 * quarantined slot or a dead shadow. Those are then marked, and their own contents are scanned.
 *
 * The world is stopped from scan_begin to scan_end. scan_range may run on several threads. */
#ifndef OSCAR_SWEEP_SCAN_H
#define OSCAR_SWEEP_SCAN_H

#include "base/common.h"

/* `shadows` says whether to mark views and dead chunks too. False if memory is short. */
MUST_USE bool scan_begin(bool shadows);

/* Names freed slots of the private area, which the scan is to look for. */
void scan_condemn(uintptr_t start, uintptr_t end);

/* Call once, before scanning, with the number of freed objects that could be reached. */
MUST_USE bool scan_expect(size_t objects);

/* The range must be readable. */
void scan_range(uintptr_t start, uintptr_t end);

/* Takes a freed object that has been reached and not yet scanned; false if there is none. */
bool scan_next_reached(uintptr_t *start, uintptr_t *end, bool *surely_readable);

/* Undoes scan_condemn. */
void scan_acquit(uintptr_t start, uintptr_t end);

void scan_end(void);

struct arch_features scan_features(void);

#endif

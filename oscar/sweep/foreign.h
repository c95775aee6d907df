/* Scans memory that the program controls, and so may be untouched, protected, guarded, truncated or
 * gone. It never takes a signal to find out. Runs on the sweeping thread, with the world stopped.
 */
#ifndef OSCAR_SWEEP_FOREIGN_H
#define OSCAR_SWEEP_FOREIGN_H

#include "base/common.h"

void foreign_begin(void);

void foreign_scan(uintptr_t start, uintptr_t end);
void foreign_scan_shared(uintptr_t start, uintptr_t end);

/* For whole pages whose protection the program has not changed. */
void foreign_scan_open(uintptr_t start, uintptr_t end);

/* For memory that is known to be in use, though this mapping of it may be untouched. */
void foreign_scan_whole(uintptr_t start, uintptr_t end);

/* Notes that some memory could not be seen. */
void foreign_give_up(void);

/* Bytes scanned since foreign_begin, with shared ones at a discount. */
size_t foreign_bytes(void);

bool foreign_saw_all(void);

/* Whether everything was seen. */
MUST_USE bool foreign_end(void);

#endif

/* Owns the turn to report, and the way from a finding to its readers.
 *
 * One thread reports at a time, with the program's handlers held off. It needs no lock of the heap
 * and allocates nothing. A thread that has waited too long for its turn takes it anyway. */
#ifndef OSCAR_REPORT_DELIVERY_H
#define OSCAR_REPORT_DELIVERY_H

#include "report/finding.h"

/* Waits for the turn, and returns the one finding, cleared but for these. */
struct finding *delivery_begin(const char *kind, uintptr_t address, struct object object);

/* Adds this thread's stack; see unwind for `from`. */
void delivery_capture(const char *event, uintptr_t from);

/* Sends the finding, unless it was survived at a site that has been reported, and ends the turn. */
void delivery_finish(void);

#endif

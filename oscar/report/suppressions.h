/* Owns the suppressions in force, and says whether they name the code that calls malloc. Each site
 * is looked up once, under LOCK_HISTORY. */
#ifndef OSCAR_REPORT_SUPPRESSIONS_H
#define OSCAR_REPORT_SUPPRESSIONS_H

#include "base/text.h"
#include "report/history.h"

/* `file` has passed rules_check, and stays. */
void suppressions_set(struct slice file);

/* Opens the files of the modules that are loaded, before a chroot can hide them. */
void suppressions_start(void);

/* Call it inside a critical section. */
bool suppressions_match(uintptr_t site);

/* Appends the narrowest line that would match this allocation, if any would. Takes no lock. */
void suppressions_suggest(trace_id allocation, struct text *line);

#endif

/* Owns the process-wide counters, which only slow paths touch, and the line that prints them. */
#ifndef OSCAR_REPORT_COUNTERS_H
#define OSCAR_REPORT_COUNTERS_H

#include <oscar/oscar.h>

#include "base/common.h"

struct counters {
#define COUNTER(name) _Atomic uint64_t name;
  OSCAR_STATS(COUNTER)
#undef COUNTER
};

/* What arenas and threads count for themselves is not in here. */
SHARED_VARIABLE struct counters counters;

/* `path` is the program's first argument. */
void counters_start(const char *path);

struct oscar_stats counters_read(void);

void counters_print(const struct oscar_stats *stats, const char *route, const char *backend);

#endif

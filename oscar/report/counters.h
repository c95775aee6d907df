/* Owns the process-wide counters, which only slow paths touch, and the line that prints them. */
#ifndef OSCAR_REPORT_COUNTERS_H
#define OSCAR_REPORT_COUNTERS_H

#include <oscar/oscar.h>

#include "base/common.h"
#include "report/directory.h"
#include "report/report.h"

struct counters {
#define COUNTER(name) _Atomic uint64_t name;
  OSCAR_STATS(COUNTER)
#undef COUNTER
};

/* What other modules count for themselves is not in here. */
SHARED_VARIABLE struct counters counters;

/* Adds variables of 64 bits, `stride` bytes apart, to the STAT_BITs in `stats`. They are read with
 * no lock, also from outside the process. Use these at file scope. */
#define TALLY_EACH(name, stats, first, count, stride)                                              \
  _Static_assert(sizeof(first) == sizeof(uint64_t), #name);                                        \
  __attribute__((used, section("oscar_tallies"), aligned(8))) static struct tally name##_tally = { \
      (uintptr_t) & (first), stats, count, stride}
#define TALLY(variable, stats) TALLY_EACH(variable, stats, variable, 1, 0)

/* The linker gathers them. */
SHARED_VARIABLE const struct tally __start_oscar_tallies[], __stop_oscar_tallies[];

/* The name of the back end that last revoked a shadow; NULL before the first. */
SHARED_VARIABLE const char *_Atomic counters_backend;

INLINE void counters_note_backend(const char *name) {
  if (UNLIKELY(RELAXED_LOAD(counters_backend) != name)) RELAXED_STORE(counters_backend, name);
}

/* `cause` is the notice that explains it. */
void counters_note_fallback(enum notice cause);

/* The sum of the tallies. */
struct oscar_stats counters_read(void);

void counters_print(const struct oscar_stats *stats, const char *route, const char *backend);

#endif

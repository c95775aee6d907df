/* Runs a sweep from start to finish: stops the world, scans the roots and the live heap, follows
 * pointers through the freed objects that it reached, and releases the rest. It releases nothing
 * unless it saw everything. Call these outside any critical section, except where noted. */
#ifndef OSCAR_HEAP_COLLECTOR_H
#define OSCAR_HEAP_COLLECTOR_H

#include "heap/pressure.h"
#include "report/report.h"

/* A layer above that has memory and views of its own. Its calls run with the world stopped. */
struct sweep_client {
  void (*scan)(void);
  void (*finish)(
      bool reuse); /* after a scan that marked views; `reuse` if dead pages may be reused */
};

/* Call it inside a critical section. There is room for one. */
void collector_attach(const struct sweep_client *client);

/* Sweeps may run from now on. */
void collector_start(void);

/* Sweeps if there is pressure, and no recent sweep has failed. False if the pressure remains. */
bool collector_await(void);

/* The same, unless it would have to wait for its turn. */
void collector_relieve(void);

/* What has to wait for the end of a critical section. */
INLINE void collector_poll(void) {
  report_flush();
  if (UNLIKELY(RELAXED_LOAD(pressure))) collector_relieve();
}

/* Sweeps now. With `trim`, keeps no vacant page. */
bool collector_force(bool trim);

#endif

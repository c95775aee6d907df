/* Owns rss_limit. The kernel counts a page once for each shadow that has a page-table entry, so
 * near the limit this drops those entries, a few views at a time and each in its turn. Live shadows
 * fault back in, and revoked ones stay revoked.
 *
 * RSS also grows while the program only reads, so besides checks from malloc and free, each thread
 * has a timer of its own CPU time. That never fires in a sleeping thread. It raises SIGSEGV, which
 * always comes to Oscar first. Checks take LOCK_RESIDENT. */
#ifndef OSCAR_HEAP_RESIDENT_H
#define OSCAR_HEAP_RESIDENT_H

#include <signal.h>

#include "base/common.h"
#include "base/options.h"

INLINE bool resident_is_limited(void) {
  return UNLIKELY(oscar_options.rss_limit) && oscar_options.mode != MODE_OFF;
}

/* For a new thread, and a fork child's. */
void resident_start_timer(void);

/* It does not ask the sandbox, so that it works just before a filter goes in. */
void resident_stop_timer(void);

/* For the handler of SIGSEGV. False if the signal is not the timer's. */
bool resident_take_tick(const siginfo_t *info);

/* Inside a critical section, with no lock held. */
void resident_check(void);

/* With the world stopped, before a fork or a sweep reads all canonical pages. */
void resident_make_room(void);

SHARED_VARIABLE THREAD_LOCAL long resident_countdown;

INLINE void resident_note_call(void) {
  if (resident_is_limited() && --resident_countdown < 0) resident_check();
}

/* Dropping was not enough, so new objects should do without a view. */
SHARED_VARIABLE _Atomic bool resident_is_full;

#endif

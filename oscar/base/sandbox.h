/* Owns copies of the seccomp filters that the program has installed through libc, and answers
 * whether they let a system call through. Trying a forbidden call can kill the process, so Oscar
 * runs the filter itself first. Filters inherited through exec can't be read, and are not known.
 *
 * The list only grows and is read without a lock. */
#ifndef OSCAR_BASE_SANDBOX_H
#define OSCAR_BASE_SANDBOX_H

#include <linux/filter.h>

#include "base/common.h"

struct sandbox_filter;

SHARED_VARIABLE struct sandbox_filter *_Atomic sandbox_filters;
SHARED_VARIABLE _Atomic uint64_t sandbox_epoch; /* rises with each filter */
SHARED_VARIABLE THREAD_LOCAL uint64_t sandbox_first_seen;

/* Call before the kernel gets `program`, so that no thread is caught between. `all_threads` is
 * false if threads that exist already are exempt. Returns NULL if there is no memory. */
struct sandbox_filter *sandbox_add(const struct sock_fprog *program, bool all_threads);

/* The kernel refused the filter. */
void sandbox_withdraw(struct sandbox_filter *filter);

/* Whether no filter was inherited, so that a call which common filters kill may be tried. */
bool sandbox_is_known(void);

bool sandbox_consult(long number, const long args[6]);

INLINE bool sandbox_permits(long number, const long args[6]) {
  if (UNLIKELY(!sandbox_first_seen)) sandbox_first_seen = sandbox_epoch;
  return LIKELY(!sandbox_filters) || sandbox_consult(number, args);
}

#endif

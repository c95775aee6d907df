/* Stand-ins for x86-64's repeated moves and stores. Stepping one of those traps after every byte,
 * so it runs from a copy instead, which ends in a breakpoint. */
#ifndef OSCAR_BASE_REPEAT_H
#define OSCAR_BASE_REPEAT_H

#include "base/arch.h"

/* Sends the context to the copy of its instruction. False if there is none. */
bool repeat_divert(ucontext_t *context);

/* Brings a diverted context back to the instruction at `origin`, or past it if the copy has reached
 * its breakpoint, and then returns true. */
bool repeat_return(ucontext_t *context, uintptr_t origin);

#endif

/* Owns on_error=continue for accesses. It opens the lingering object for one instruction, which the
 * CPU steps, and revokes it again, so that the next dangling access is seen too.
 *
 * The step is a critical section, from one signal handler to the next, and holds LOCK_RESUME. */
#ifndef OSCAR_FAULT_RESUME_H
#define OSCAR_FAULT_RESUME_H

#include <signal.h>
#include <ucontext.h>

#include "report/report.h"

/* Copies bytes of a lingering object, from `offset`. False if it is not one. */
bool resume_peek(struct object object, size_t offset, void *bytes, size_t count);

/* Whether the access will be made when the handler returns. */
bool resume_begin(struct object object, ucontext_t *context);

bool resume_is_stepping(void);

/* For a signal during the step that is no dangling access. False if it is the program's own. */
bool resume_take_signal(const siginfo_t *info, ucontext_t *context);

/* Gives the step up. */
void resume_end(ucontext_t *context);

#endif

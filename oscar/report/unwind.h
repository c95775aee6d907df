/* Captures this thread's stack from its unwind tables, through Oscar's own copy of libgcc, which
 * has no registered frames and so takes no lock. The program's handlers must be held off, and
 * SIGSEGV unblocked: a stack that leads to bad memory ends there. */
#ifndef OSCAR_REPORT_UNWIND_H
#define OSCAR_REPORT_UNWIND_H

#include <ucontext.h>

#include "base/common.h"

enum { STACK_MAX = 48 };

/* Each address lies within a call, or within the instruction that a signal interrupted. */
struct stack {
  size_t count;
  uintptr_t frames[STACK_MAX];
};

/* Starts at the frame that goes on at `from`, or with 0 at the first outside Oscar's module. */
void unwind(struct stack *stack, uintptr_t from);

/* The same from a return address, about fifty times as fast once it has seen the code. */
void unwind_quickly(struct stack *stack, uintptr_t site);

/* Code may have been replaced by other code at the same addresses. */
void unwind_forget(void);

/* For the fault handler. Does not return if the fault was the unwinder's. */
void unwind_recover(const ucontext_t *context);

#endif

/* Owns the program's signal handlers. The kernel gets a dispatcher in place of each, which wakes a
 * sleeping thread first, and defers a signal that lands in a critical section. sigaction shows the
 * program its own handlers. SIGSEGV always comes here, handler or not.
 *
 * Changes take LOCK_SIGNALS. The dispatcher takes no lock. */
#ifndef OSCAR_THREADS_SIGNALS_H
#define OSCAR_THREADS_SIGNALS_H

#include <signal.h>

#include "base/common.h"

enum { SIGNAL_SETXID = 33, SIGNAL_HAS_RESTORER = 0x04000000 };

typedef void (*signal_handler)(int, siginfo_t *, void *);

/* The argument of rt_sigaction. */
struct kernel_action {
  signal_handler handler;
  unsigned long flags;
  void (*restorer)(void);
  uint64_t mask;
};

enum verdict {
  FAULT_FOREIGN, /* the program's own disposition applies */
  FAULT_FATAL,   /* the process dies of SIGSEGV */
  FAULT_SETTLED  /* it was meant for Oscar, and the thread goes on */
};

/* `judge` sees each SIGSEGV first, and each other fault that comes here. */
void signals_start(enum verdict (*judge)(const siginfo_t *, ucontext_t *));

/* Makes another fault signal always come here. */
void signals_keep(int signal);

/* Unblocks SIGSEGV, and leaves it out of the masks of the program's handlers from now on. */
void signals_spare_faults(void);

/* Handlers run outside any safe block. `swap` sets the thread's blocks and returns the old state;
 * 0 is outside any. */
void signals_set_blocks(uint64_t (*swap)(uint64_t state));

/* The kernel closes protection keys for a handler. This opens that of the thread's block again. */
void signals_reopen_block(void);

/* rt_sigaction as the program sees it. Returns 0 or -errno. */
long signals_action(int signal, const struct kernel_action *action, struct kernel_action *old);

/* The signals that have handlers, faults aside. */
uint64_t signals_handled(void);

/* Whether the program runs code on stacks too small for a signal, as Go does. */
bool signals_need_alternate_stack(void);

/* Ends with EINTR a system call that a stop has wound back, as the program's signal would have. */
void signals_interrupt_call(ucontext_t *context);

/* Blocks the signals that have handlers, and returns the old mask. Blocking others would make the
 * kernel queue one that it should discard, and that ends another thread's epoll_wait. */
uint64_t signals_block_handled(void);

/* Runs the deferred handlers. Called at depth 1, and leaves that section first. */
void signals_replay(void);

/* In a fork child: signals that the parent had deferred are not the child's. */
void signals_after_fork(void);

#endif

/* Owns each thread's own state: its critical sections, and the word by which it is stopped.
 *
 * A thread inside a critical section is never stopped and runs none of the program's signal
 * handlers; both wait until it leaves. So a stopped world has no lock held and no record half
 * changed, and a handler may call malloc, fork, exit or longjmp wherever the signal lands.
 *
 * A thread that is about to block publishes its registers and sets ASLEEP. From then on it counts
 * as stopped without a signal, and on waking it waits for as long as HOLD is set. */
#ifndef OSCAR_THREADS_SELF_H
#define OSCAR_THREADS_SELF_H

#include "base/arch.h"

enum {
  THREAD_ASLEEP = 1,
  THREAD_HOLD = 2,
  THREAD_SIGNALLED = 4 /* a stop signal is on its way, so no other need be queued */
};

enum { RAN_HANDLER = 1, RAN_HANDLER_WITHOUT_RESTART = 2 };

struct deferred_signal;

struct self {
  /* First, as arch.S writes them. A signal handler puts back what it found here. */
  struct arch_registers registers;
  _Atomic uint32_t state;
  volatile uint32_t depth;   /* of critical sections */
  volatile bool brief;       /* in a critical section of the kind below */
  volatile bool interrupted; /* a stop or a signal waits for the depth to reach 0 */

  bool is_shared; /* with a clone, so that no sleep here is surely this thread's */
  int id;         /* set in a fork child, since glibc's is stale after a raw clone */

  /* threads/signals.c */
  struct deferred_signal *_Atomic deferred;
  _Atomic uint64_t deferred_mask; /* signals blocked only because one of them waits */
  volatile uintptr_t restart_at;  /* where a stop last wound a system call back */
  volatile uint8_t handlers_ran;
  /* The safe blocks that each running handler interrupted. A ring, as some never return. */
  uint64_t left_blocks[8];
  volatile size_t handler_level;
};

SHARED_VARIABLE THREAD_LOCAL struct self self;

/* Stop and signal handlers that find this true leave their work to self_catch_up. */
INLINE bool self_is_busy(void) {
  return self.depth || self.brief || RELAXED_LOAD(self.deferred_mask);
}

void self_catch_up(void);

/* Some programs recover from a stack overflow by jumping out of the handler, so it must come first.
 */
enum { CRITICAL_STACK_BYTES = 1280 };

INLINE void critical_enter(void) {
  arch_touch_stack(CRITICAL_STACK_BYTES);
  self.depth++;
  atomic_signal_fence(memory_order_seq_cst);
}

/* Keeps errno. */
INLINE void critical_leave(void) {
  atomic_signal_fence(memory_order_seq_cst);
  if (--self.depth == 0 && UNLIKELY(self.interrupted)) self_catch_up();
}

/* A cheaper critical section for a few instructions that call nothing. If this returns true, the
 * caller must call self_catch_up. */
INLINE void brief_enter(void) {
  self.brief = true;
  atomic_signal_fence(memory_order_seq_cst);
}

INLINE bool brief_leave(void) {
  atomic_signal_fence(memory_order_seq_cst);
  self.brief = false;
  return UNLIKELY(self.interrupted) && !self.depth;
}

/* Around a call that may block, and that writes nothing but its own result. */
void oscar_sleep_begin(void);
void oscar_sleep_end(void);

/* For registers that are published already. The first is the rest of oscar_sleep_begin. */
void self_begin_sleep(void);
void self_fall_asleep(void);

/* Calls `function` asleep. It may be a cancellation point. */
typedef long (*blocking_function)(long, long, long, long, long, long);
long self_sleep_through(blocking_function function, const long args[6]);

/* Makes a system call asleep. */
long self_sleep_in_call(long number, const long args[6]);

/* Between the stopping thread and the stopped. */
SHARED_VARIABLE _Atomic uint32_t self_arrivals, self_releases;

#endif

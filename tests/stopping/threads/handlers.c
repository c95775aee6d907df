/* Handlers run on the stack that the program chose, and may leave without returning. */
#include <setjmp.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "stopping/threads/stops.h"
#include "support/memory.h"

static atomic_bool spinning, finished;

static void spin(void) {
  spinning = true;
  while (!finished) {
  }
}

static void start_spinner(void (*run)(void)) {
  spinning = finished = false;
  start_bystander(run, NO_CALL);
  while (!spinning) {
    sleep_ms(1);
  }
}

static void spin_with_signal_stack(void) {
  use_signal_stack(30 * KIB);
  spin();
}

static void finish_on_own_stack(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  stack_t stack;
  CHECK_EQ(sigaltstack(NULL, &stack), 0);
  CHECK_EQ(stack.ss_flags & SS_ONSTACK, 0);
  finished = true;
}

static void signal_bystander(void) {
  CHECK_EQ(pthread_kill(bystander, SIGUSR1), 0);
}

SCENARIO(handler_avoids_signal_stack) {
  choose_stopper();
  handle(SIGUSR1, finish_on_own_stack, 0);
  for (int round = 0; round < 5; round++) {
    start_spinner(spin_with_signal_stack);
    during_a_stop(signal_bystander);
    join_bystander();
  }
}

/* Harmless, as no handler asks for it. */
static void spin_with_freed_signal_stack(void) {
  free(use_signal_stack(LARGE));
  spin();
}

SCENARIO(freed_signal_stack) {
  choose_stopper();
  start_spinner(spin_with_freed_signal_stack);
  stop_threads(NULL);
  finished = true;
  join_bystander();
}

static ucontext_t before_the_call;

static void switch_back(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  finished = true;
  CHECK_EQ(setcontext(&before_the_call), 0);
}

static NOINLINE void block_deep_down(void) {
  volatile char frame[2 * KIB];
  frame[0] = 0;
  await(open_channel());
  CHECK_EQ(frame[0], 0);
}

static NOINLINE void overwrite_dead_frames(void) {
  UNUSED volatile char below[8 * KIB];
  for (size_t i = 0; i < sizeof below; i++) {
    below[i] = 'd';
  }
}

static void leave_call_and_exit(void) {
  CHECK_EQ(getcontext(&before_the_call), 0);
  if (!finished) {
    block_deep_down();
  }
  overwrite_dead_frames();
  pthread_exit(NULL);
}

SCENARIO(handler_switches_context) {
  handle(SIGUSR1, switch_back, 0);
  start_bystander(leave_call_and_exit, SYS_read);
  signal_bystander();
  join_bystander();
}

static sigjmp_buf before_the_overflow;

static void jump_back(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  siglongjmp(before_the_overflow, 1);
}

/* The stack grows by less than malloc needs, so it runs out within malloc or free. */
SCENARIO(stack_overflows_in_malloc) {
  set_limit(RLIMIT_STACK, 256 * KIB);
  use_signal_stack(30 * KIB);
  handle(SIGSEGV, jump_back, SA_ONSTACK);
  handle(SIGUSR1, finish_on_own_stack, 0);
  if (sigsetjmp(before_the_overflow, 1) == 0) {
    for (;;) {
      *(volatile char *)__builtin_alloca(1) = 0;
      free(malloc(32));
    }
  }
  CHECK_EQ(raise(SIGUSR1), 0);
  CHECK(finished);
  in_child(use_heap);
}

/* Signals that arrive while the thread is busy in malloc or free. */
#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/memory.h"
#include "support/tasks.h"

enum { SIGNALS = 500, PERIOD_US = 200 };

static atomic_int handled;

static void allocate_until(int signals) {
  for (size_t i = 0; handled < signals; i++) {
    free(malloc(i % 64 == 0 ? LARGE : 16 + i % 5 * 200));
  }
}

static void check_heap(void) {
  retire(population(2000, 216), 2000, 216);
  check_protected(16, 2000);
  CHECK_EQ(sweep(), 0);
}

static void allocate(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  static char *kept;
  CHECK(kept == NULL || holds(kept, 216, 'h'));
  free(kept);
  kept = filled(216, 'h');
  handled++;
}

SCENARIO(handler_allocates) {
  handle(SIGALRM, allocate, 0);
  alarm_every(PERIOD_US);
  allocate_until(SIGNALS);
  alarm_every(0);
  check_heap();
}

static void leave(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  exit(0);
}

static void exit_from_handler(void) {
  CHECK_EQ(atexit(check_heap), 0);
  handle(SIGALRM, leave, 0);
  alarm_every(2000);
  allocate_until(1);
}

SCENARIO(handler_exits) {
  for (int i = 0; i < 10; i++) {
    in_child(exit_from_handler);
  }
}

static sigjmp_buf restart;

static void jump_out(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  if (++handled == SIGNALS) {
    alarm_every(0);
  }
  siglongjmp(restart, 1);
}

SCENARIO(handler_jumps) {
  handle(SIGALRM, jump_out, 0);
  if (sigsetjmp(restart, 1) == 0) {
    alarm_every(PERIOD_US);
  }
  allocate_until(SIGNALS);
  check_heap();
  in_child(check_heap);
}

static int flags;
static char *signal_stack;
static pthread_t target;

static bool blocked(int signal) {
  sigset_t mask;
  CHECK_EQ(pthread_sigmask(SIG_BLOCK, NULL, &mask), 0);
  return sigismember(&mask, signal) == 1;
}

static void install(void);

static void inspect(int signal, siginfo_t *info, void *context) {
  CHECK(signal == SIGRTMIN && info->si_signo == SIGRTMIN);
  CHECK(info->si_code == SI_QUEUE && info->si_pid == getpid());
  CHECK_EQ(info->si_value.sival_int, handled);

  CHECK(blocked(SIGUSR1) && blocked(SIGUSR2) && !blocked(SIGTERM));
  CHECK_EQ(blocked(SIGRTMIN), (flags & SA_NODEFER) == 0);
  const sigset_t *interrupted = &((ucontext_t *)context)->uc_sigmask;
  CHECK(sigismember(interrupted, SIGUSR1) == 1 && sigismember(interrupted, SIGUSR2) == 0);
  CHECK_EQ(sigismember(interrupted, SIGRTMIN), 0);

  const uintptr_t depth = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)signal_stack;
  CHECK_EQ(depth < 64 * KIB, (flags & SA_ONSTACK) != 0);

  struct sigaction now;
  CHECK_EQ(sigaction(SIGRTMIN, NULL, &now), 0);
  CHECK_EQ(now.sa_handler == SIG_DFL, (flags & SA_RESETHAND) != 0);
  install();
  handled++;
}

static void install(void) {
  struct sigaction action = {.sa_sigaction = inspect, .sa_flags = SA_SIGINFO | flags};
  CHECK(sigaddset(&action.sa_mask, SIGUSR2) == 0 && sigaction(SIGRTMIN, &action, NULL) == 0);
}

/* Real-time signals queue, so bursts must arrive whole and in order. */
static void *send_bursts(void *unused) {
  const int burst = (flags & (SA_NODEFER | SA_RESETHAND)) != 0 ? 1 : 4;
  for (int sent = 0; sent < SIGNALS; sent++) {
    while (sent % burst == 0 && handled < sent) {
      CHECK_EQ(usleep(PERIOD_US), 0);
    }
    CHECK_EQ(pthread_sigqueue(target, SIGRTMIN, (union sigval){.sival_int = sent}), 0);
  }
  return unused;
}

SCENARIO(delivery) {
  static const struct {
    const char *name;
    int flags;
  } kinds[] = {
      {"plain", 0}, {"onstack", SA_ONSTACK}, {"resethand", SA_RESETHAND}, {"nodefer", SA_NODEFER}};
  flags = NEXT_ROW(kinds)->flags;
  signal_stack = use_signal_stack(64 * KIB);
  install();
  sigset_t mask;
  CHECK(sigemptyset(&mask) == 0 && sigaddset(&mask, SIGUSR1) == 0);
  CHECK_EQ(pthread_sigmask(SIG_SETMASK, &mask, NULL), 0);
  target = pthread_self();
  const pthread_t sender = start_thread(send_bursts, NULL);
  allocate_until(SIGNALS);
  join_thread(sender);
  CHECK(blocked(SIGUSR1) && !blocked(SIGUSR2) && !blocked(SIGRTMIN));
}

static void do_nothing(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {}

SCENARIO(own_signal_interrupts_sleep) {
  const struct channel channel = open_channel();
  handle(SIGALRM, do_nothing, 0);
  alarm_every(10000);
  char byte = 0;
  CHECK(read(channel.ends[0], &byte, 1) == -1 && errno == EINTR);
  CHECK(pause() == -1 && errno == EINTR);
  CHECK(usleep(900000) == -1 && errno == EINTR);
  alarm_every(0);
}

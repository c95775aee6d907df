/* sigaction and its kin give back what the program put in. */
#include <errno.h>
#include <unistd.h>

#include "support/tasks.h"

static volatile sig_atomic_t calls;

static void count(UNUSED int signal) {
  calls++;
}

static void count_with_info(int signal, siginfo_t *info, void *context) {
  CHECK(info->si_signo == signal && context != NULL);
  calls++;
}

static struct sigaction action_of(int signal) {
  struct sigaction action;
  CHECK_EQ(sigaction(signal, NULL, &action), 0);
  return action;
}

static void check_round_trip(int number, int flags) {
  const int meaningful = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER | SA_RESETHAND;
  struct sigaction action = {.sa_handler = count, .sa_flags = flags};
  if ((flags & SA_SIGINFO) != 0) {
    action.sa_sigaction = count_with_info;
  }
  CHECK_EQ(sigaddset(&action.sa_mask, SIGWINCH), 0);
  struct sigaction old;
  CHECK_EQ(sigaction(number, &action, &old), 0);
  CHECK(old.sa_handler == SIG_DFL);

  const struct sigaction now = action_of(number);
  CHECK(now.sa_handler == action.sa_handler);
  CHECK_EQ(now.sa_flags & meaningful, flags);
  for (int other = 1; other < NSIG; other++) {
    CHECK_EQ(sigismember(&now.sa_mask, other), other == SIGWINCH);
  }
  calls = 0;
  CHECK(raise(number) == 0 && calls == 1);
  CHECK(signal(number, SIG_DFL) == ((flags & SA_RESETHAND) != 0 ? SIG_DFL : action.sa_handler));
}

SCENARIO(old_values) {
  const int signals[] = {SIGSEGV, SIGBUS, SIGSYS, SIGABRT, SIGUSR1, SIGCHLD, SIGRTMIN, SIGRTMAX};
  const int flags[] = {0,          SA_SIGINFO,   SA_RESTART | SA_ONSTACK,
                       SA_NODEFER, SA_RESETHAND, SA_SIGINFO | SA_RESETHAND};
  for (size_t i = 0; i < COUNT(signals); i++) {
    CHECK_EQ(action_of(signals[i]).sa_flags & (SA_SIGINFO | SA_ONSTACK), 0);
    for (size_t j = 0; j < COUNT(flags); j++) {
      check_round_trip(signals[i], flags[j]);
    }
    CHECK(sysv_signal(signals[i], count) == SIG_DFL);
    CHECK(signal(signals[i], SIG_IGN) == count);
    CHECK(action_of(signals[i]).sa_handler == SIG_IGN);
  }
}

SCENARIO(invalid_signals) {
  const struct sigaction action = {.sa_handler = count};
  const int invalid[] = {-1, 0, SIGKILL, SIGSTOP, 32, 33, NSIG, 100000};
  for (size_t i = 0; i < COUNT(invalid); i++) {
    CHECK(sigaction(invalid[i], &action, NULL) == -1 && errno == EINVAL);
    CHECK(signal(invalid[i], count) == SIG_ERR && errno == EINVAL);
  }
}

/* A vfork child shares its parent's memory, but not its dispositions. */
SCENARIO(changed_after_vfork) {
  CHECK(signal(SIGUSR1, count) != SIG_ERR);
  const pid_t child = vfork();
  if (child == 0) {
    _exit(signal(SIGUSR1, SIG_DFL) == count ? 0 : 1);
  }
  CHECK_EQ(wait_status(child), 0);
  CHECK(action_of(SIGUSR1).sa_handler == count);
  CHECK(raise(SIGUSR1) == 0 && calls == 1);
}

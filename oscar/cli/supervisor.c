#include "cli/supervisor.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"

#define CHECK(call) ((call) < 0 ? FAIL("can't supervise the program: " #call ": %m") : (void)0)

/* Returns whether any child is left. */
static bool reap(pid_t *child, int *status) {
  for (;;) {
    int ending;
    pid_t ended = waitpid(-1, &ending, WNOHANG);
    if (ended < 0 && errno == ECHILD) return false;
    CHECK(ended);
    if (!ended) return true;
    if (ended != *child) continue;
    *status = ending;
    *child = 0;
  }
}

static int next_signal(siginfo_t *info) {
  sigset_t all;
  sigfillset(&all);
  CHECK(TEMP_FAILURE_RETRY(sigwaitinfo(&all, info)));
  return info->si_signo;
}

/* Lets a blocked signal have its effect on this process. */
static void suffer(int signal) {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, signal);
  CHECK(kill(getpid(), signal));
  CHECK(sigprocmask(SIG_UNBLOCK, &one, NULL));
  CHECK(sigprocmask(SIG_BLOCK, &one, NULL));
}

static bool stops(int signal) {
  return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

/* A terminal signals the whole process group, but tells only a session's leader of a hang-up. */
static bool reached_child(const siginfo_t *info, pid_t child) {
  if (info->si_code != SI_KERNEL) return info->si_pid == child;
  int signal = info->si_signo;
  if (signal == SIGHUP || signal == SIGCONT) return getsid(0) != getpid();
  return signal == SIGINT || signal == SIGQUIT || signal == SIGWINCH || stops(signal);
}

static int wait_for_child(pid_t child) {
  int status = 0;
  while (reap(&child, &status) && child) {
    siginfo_t info;
    int signal = next_signal(&info);
    if (signal == SIGCHLD) continue;
    if (!reached_child(&info, child) && kill(child, signal) != 0) {
      say("notice: can't pass signal %d to the program: %m", signal);
    }
    if (stops(signal)) suffer(signal);
  }
  return status;
}

static void wait_for_orphans(int linger) {
  alarm(linger);
  bool patient = linger > 0;
  while (reap(&(pid_t){0}, &(int){0})) {
    if (!patient) {
      say("notice: some processes are still running, and their later reports won't count; "
          "see --linger");
      return;
    }
    int signal = next_signal(&(siginfo_t){0});
    if (stops(signal)) suffer(signal);
    patient = signal != SIGALRM && signal != SIGINT && signal != SIGTERM && signal != SIGQUIT &&
              signal != SIGHUP;
  }
}

bool supervisor_fork(int linger, int *status) {
  sigset_t all, mask;
  sigfillset(&all);
  /* An ignored SIGCHLD would leave no status to collect. */
  struct sigaction on_child;
  CHECK(sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child));
  CHECK(sigprocmask(SIG_BLOCK, &all, &mask));
  CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1));
  pid_t parent = getpid(), child = fork();
  CHECK(child);
  if (!child) {
    /* SIGKILL can't be passed on in any other way. */
    CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL));
    if (getppid() != parent) _exit(EXIT_OSCAR_FAILED);
    CHECK(sigaction(SIGCHLD, &on_child, NULL));
    CHECK(sigprocmask(SIG_SETMASK, &mask, NULL));
    return false;
  }
  *status = wait_for_child(child);
  wait_for_orphans(linger);
  return true;
}

void supervisor_exit(int status) {
  if (WIFEXITED(status)) exit(WEXITSTATUS(status));
  int death = WTERMSIG(status);
  /* A core dump of this process would overwrite the program's. */
  CHECK(prctl(PR_SET_DUMPABLE, 0));
  /* This fails for SIGKILL, which needs no reset, and for glibc's own signals. */
  if (signal(death, SIG_DFL) != SIG_ERR || death == SIGKILL) suffer(death);
  exit(128 + death);
}

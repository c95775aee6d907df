#include "report/symbolizer.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/options.h"
#include "base/os.h"

enum { STACK_BYTES = 2048, GAVE_UP = 126 };

static struct stat original;
static struct slice input;
static long output;
static char stacks[2][STACK_BYTES];

void symbolizer_start(void) {
  if (*oscar_options.symbolizer && OS_TRY(SYS_stat, oscar_options.symbolizer, &original)) {
    original.st_ino = 0;
  }
}

/* The rest runs in children that share this memory, and so calls nothing but the kernel. */

static long must(long result) {
  while (os_failed(result)) OS_CALL(SYS_exit, GAVE_UP);
  return result;
}

static void use_default_action(int signal) {
  must(OS_CALL(SYS_rt_sigaction, signal, &(const long[4]){0}, 0, sizeof(uint64_t)));
}

/* Returns its wait status, or -1. A child that names no exit signal is seen only with __WALL.
 * A debugger that follows children would leave the dying process for a traced one. */
static int run_child(void (*function)(void), char stack[STACK_BYTES]) {
  long child = arch_spawn(CLONE_VM | CLONE_VFORK | CLONE_UNTRACED,
                          align_down((uintptr_t)stack + STACK_BYTES, 16), NULL, function);
  int status = -1;
  while (child > 0 && OS_CALL(SYS_wait4, child, &status, __WALL) == -EINTR) continue;
  return status;
}

static void become_symbolizer(void) {
  struct stat now = {0};
  long program = must(OS_CALL(SYS_open, oscar_options.symbolizer, O_PATH | O_CLOEXEC));
  must(OS_CALL(SYS_fstat, program, &now));
  if (now.st_dev != original.st_dev || now.st_ino != original.st_ino) must(-ESTALE);

  const char *arguments[] = {"oscar", "symbolize", NULL}, *environment[3] = {0};
  environment[0] = environment_entry(environment_at_start(), "TERM");
  environment[environment[0] != NULL] = environment_entry(environment_at_start(), "NO_COLOR");
  use_default_action(SIGALRM);
  must(OS_CALL(SYS_alarm, SYMBOLIZER_SECONDS));
  must(OS_CALL(SYS_rt_sigprocmask, SIG_UNBLOCK, &(uint64_t){os_signal_bit(SIGALRM)}, 0, 8));
  must(OS_CALL(SYS_execveat, program, "", arguments, environment, AT_EMPTY_PATH));
}

/* exec would make a child send SIGCHLD after all, so this one stands between. */
static void supervise(void) {
  use_default_action(SIGCHLD);
  if (output != STDOUT_FILENO) must(OS_CALL(SYS_dup2, output, STDOUT_FILENO));
  must(OS_CALL(SYS_fcntl, STDOUT_FILENO, F_SETFD, 0));
  must(OS_CALL(SYS_close_range, STDERR_FILENO, ~0U, 0));
  must(OS_CALL(SYS_close_range, STDIN_FILENO, STDIN_FILENO, 0));
  must(OS_CALL(SYS_memfd_create, "report", 0)); /* the lowest descriptor, so stdin */
  if (OS_CALL(SYS_pwrite64, STDIN_FILENO, input.at, input.length, 0) != (long)input.length) {
    must(-EIO);
  }
  must(OS_CALL(SYS_memfd_create, "complaints", 0));
  if (run_child(become_symbolizer, stacks[1])) must(-ECHILD);
}

bool symbolizer_run(struct slice report, long destination) {
  /* A program that has confined itself would not want this, nor let it work. */
  if (!original.st_ino || sandbox_filters) return false;
  input = report;
  output = destination;
  uint64_t mask = os_signal_mask(SIG_BLOCK, ~0UL);
  int status = run_child(supervise, stacks[0]);
  os_signal_mask(SIG_SETMASK, mask);
  return status == 0;
}

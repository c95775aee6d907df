#include "fork/ways.h"

#include <errno.h>
#include <linux/sched.h>
#include <pty.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/memory.h"
#include "support/tasks.h"

static pid_t branch(long child, void (*run)(void)) {
  CHECK(child >= 0);
  if (child == 0) {
    run();
    _exit(0);
  }
  return (pid_t)child;
}

static pid_t by_bare_fork(void (*run)(void)) {
  return branch(_Fork(), run);
}

/* daemon ends its caller, so a child calls it, and this process adopts the result. */
static pid_t by_daemon(void (*run)(void)) {
  const struct channel channel = open_channel();
  CHECK_EQ(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
  pid_t pid = fork();
  if (pid == 0) {
    CHECK_EQ(daemon(1, 1), 0);
    alarm(60); /* it has left the process group that the harness cleans up */
    pid = getpid();
    CHECK_EQ(write(channel.ends[1], &pid, sizeof pid), sizeof pid);
    return branch(0, run);
  }
  CHECK_EQ(wait_status(pid), 0);
  CHECK_EQ(read(channel.ends[0], &pid, sizeof pid), sizeof pid);
  return pid;
}

static pid_t by_forkpty(void (*run)(void)) {
  const int out = dup(STDOUT_FILENO);
  int terminal = -1;
  const pid_t child = forkpty(&terminal, NULL, NULL, NULL);
  CHECK(child != 0 || dup2(out, STDOUT_FILENO) >= 0);
  return branch(child, run);
}

static int call(void *run) {
  (*(void (**)(void))run)();
  return 0;
}

static pid_t by_clone(void (*run)(void)) {
  char *stack = map_pages(MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE);
  return branch(clone(call, stack + MIB, SIGCHLD, &run), run);
}

static pid_t by_sys_fork(void (*run)(void)) {
  return branch(syscall(SYS_fork), run);
}

static pid_t by_sys_clone(void (*run)(void)) {
  return branch(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0), run);
}

/* The arguments, and the pid that the kernel stores for the parent, are on the heap. */
static pid_t by_sys_clone3(void (*run)(void)) {
  struct request {
    struct clone_args arguments;
    pid_t pid;
  } *request = calloc(1, sizeof *request);
  CHECK(request != NULL);
  request->arguments.flags = CLONE_PARENT_SETTID;
  request->arguments.parent_tid = (uintptr_t)&request->pid;
  request->arguments.exit_signal = SIGCHLD;
  const long child = syscall(SYS_clone3, request, sizeof request->arguments);
  if (child < 0 && errno == ENOSYS) {
    skip("clone3 is not available");
  }
  CHECK_EQ(branch(child, run), request->pid);
  free(request);
  return (pid_t)child;
}

const struct way ways[] = {
    {"fork", start_child, true},        {"_Fork", by_bare_fork, false},
    {"daemon", by_daemon, true},        {"forkpty", by_forkpty, true},
    {"clone", by_clone, false},         {"SYS_fork", by_sys_fork, false},
    {"SYS_clone", by_sys_clone, false}, {"SYS_clone3", by_sys_clone3, false},
};

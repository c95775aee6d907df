/* Each way to start a program, with an environment that has nothing but PATH. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/tasks.h"

static char *const command[] = {"true", NULL};
static char *const bare[] = {"PATH=/nowhere:/usr/sbin:/usr/bin", NULL};

static void by_execve(void) {
  execve("/usr/bin/true", command, bare);
}

static void by_execvp(void) {
  environ = (char **)bare;
  execvp("true", command);
}

static void by_execveat(void) {
  execveat(open("/usr/bin", O_PATH), "true", command, bare, 0);
}

static void by_fexecve(void) {
  fexecve(open("/usr/bin/true", O_RDONLY), command, bare);
}

static void by_syscall(void) {
  syscall(SYS_execve, "/usr/bin/true", command, NULL);
}

static void by_posix_spawnp(void) {
  pid_t child = 0;
  environ = (char **)bare;
  CHECK_EQ(posix_spawnp(&child, "true", NULL, NULL, command, bare), 0);
  exit(wait_status(child) != 0);
}

static void by_system(void) {
  CHECK_EQ(clearenv(), 0);
  exit(system("true") != 0);  // NOLINT(cert-env33-c): the call under test
}

SCENARIO(exec_bare) {
  static const struct {
    const char *name;
    void (*run)(void);
  } ways[] = {{"execve", by_execve},   {"execvp", by_execvp},   {"execveat", by_execveat},
              {"fexecve", by_fexecve}, {"syscall", by_syscall}, {"posix_spawnp", by_posix_spawnp},
              {"system", by_system}};
  NEXT_ROW(ways)->run();
  fail("the exec should have worked", __FILE__, __LINE__);
}

SCENARIO(exec_keeping) {
  execv("/usr/bin/true", command);
  fail("the exec should have worked", __FILE__, __LINE__);
}

SCENARIO(exec_failing) {
  char *const *volatile wild = (char *const *)PAGE;
  CHECK(execve("/nowhere/true", command, bare) == -1 && errno == ENOENT);
  CHECK(execve("/usr/bin", command, bare) == -1 && errno == EACCES);
  CHECK(execve("/etc/passwd", command, bare) == -1 && errno == EACCES);
  CHECK(execve("/usr/bin/true", command, wild) == -1 && errno == EFAULT);
  CHECK(execve((const char *)wild, command, bare) == -1 && errno == EFAULT);
}

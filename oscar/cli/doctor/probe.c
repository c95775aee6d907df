#include "cli/doctor/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"

#define SELF "/proc/self/exe"

/* The environment is empty, so that neither the caller's options nor its malloc take part. */
static FILE *start(char *const *arguments, pid_t *child) {
  int ends[2];
  posix_spawn_file_actions_t actions;
  if (signal(SIGCHLD, SIG_DFL) == SIG_ERR || pipe2(ends, O_CLOEXEC) != 0 ||
      (errno = posix_spawn_file_actions_init(&actions)) ||
      (errno = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO)) ||
      (errno = posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO)) ||
      (errno = posix_spawn(child, SELF, &actions, NULL, arguments, (char *[]){NULL})) ||
      (errno = posix_spawn_file_actions_destroy(&actions)) || close(ends[1]) != 0) {
    return NULL;
  }
  return fdopen(ends[0], "r");
}

struct probe_result probe_run(struct probe probe) {
  char *backend = formatted("--option=backend=%s", probe.backend ? probe.backend : "auto");
  const char *direct[] = {"oscar", "doctor", "--probe", probe.name, NULL};
  const char *on_oscar[] = {
      "oscar", "run",    "--stats", "--mode",   probe.mode, backend, probe.libc ? "--libc" : "--",
      SELF,    "doctor", "--probe", probe.name, NULL};
  pid_t child;
  FILE *output = start((char *const *)(probe.mode ? on_oscar : direct), &child);
  if (!output) FAIL("can't start a probe: %m");
  struct probe_result result = {0};
  if (fread(result.output, 1, sizeof result.output - 1, output)) {
    while (getc(output) != EOF) continue;
  }
  if (ferror(output) || fclose(output) != 0 || waitpid(child, &result.status, 0) < 0) {
    FAIL("can't read from a probe: %m");
  }
  free(backend);
  return result;
}

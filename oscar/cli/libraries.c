#include "cli/libraries.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/obstacle.h"

/* Has the loader list the libraries that it would load, which runs none of their code. Its
 * complaints are dropped, because it repeats them when the program starts. */
static FILE *list_libraries(const char *executable, pid_t *child) {
  /* The loader takes $ORIGIN from the path that it is given. */
  char *arguments[] = {SYSTEM_LOADER, "--list", realpath(executable, NULL), NULL};
  int ends[2];
  posix_spawn_file_actions_t actions;
  if (!arguments[2] || pipe2(ends, O_CLOEXEC) != 0 ||
      (errno = posix_spawn_file_actions_init(&actions)) ||
      (errno = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO)) ||
      (errno =
           posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, _PATH_DEVNULL, O_WRONLY, 0)) ||
      (errno = posix_spawn(child, SYSTEM_LOADER, &actions, NULL, arguments, environ)) ||
      (errno = posix_spawn_file_actions_destroy(&actions)) || close(ends[1]) != 0) {
    return NULL;
  }
  free(arguments[2]);
  return fdopen(ends[0], "r");
}

/* A line is "\tNAME => PATH (ADDRESS)" or "\tPATH (ADDRESS)". */
static const char *path_in(char *line) {
  char *address = strrchr(line, ' ');
  if (!address) return "";
  *address = '\0';
  const char *arrow = strstr(line, " => ");
  return arrow ? arrow + strlen(" => ") : line + 1;
}

void libraries_each(const char *executable, void (*visit)(const char *path, void *context),
                    void *context) {
  pid_t child;
  FILE *list = list_libraries(executable, &child);
  char *line = NULL;
  size_t capacity = 0;
  while (list && getline(&line, &capacity, list) > 0) visit(path_in(line), context);
  /* There is no child to wait for if the caller ignores SIGCHLD. */
  if (!list || ferror(list) || fclose(list) != 0 ||
      (waitpid(child, NULL, 0) < 0 && errno != ECHILD)) {
    FAIL("can't list the libraries of '%s': %m", executable);
  }
  free(line);
}

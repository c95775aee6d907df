#include "cli/libc_route.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/elf_file.h"
#include "cli/layout.h"
#include "cli/message.h"
#include "cli/obstacle.h"

#define BUILD_IT "build the CMake target 'glibc'"

/* The text between `before` and the next `after` in a file, as a new string, or NULL. */
static char *text_in_file(const char *path, const char *before, char after) {
  struct stat status;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0 || fstat(file, &status) != 0) FAIL("can't read '%s': %m", path);
  char *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (bytes == MAP_FAILED) FAIL("can't read '%s': %m", path);
  const char *start = memmem(bytes, status.st_size, before, strlen(before));
  if (start) start += strlen(before);
  const char *end = start ? memchr(start, after, bytes + status.st_size - start) : NULL;
  char *text = end ? formatted("%.*s", (int)(end - start), start) : NULL;
  if (munmap(bytes, status.st_size) != 0 || close(file) != 0) FAIL("can't close '%s': %m", path);
  return text;
}

void libc_route_check(const char *loader) {
  layout_require(LAYOUT_LIBC, "--libc needs the patched glibc; " BUILD_IT);
  char *record = layout_path(LAYOUT_LIBC_REVISION);
  char *built = text_in_file(record, "", '\n');
  if (!built) FAIL("'%s' names no revision; " BUILD_IT, record);
  /* The loader's --version text. It is quicker to find than dpkg's record, and is there in
   * containers that have no dpkg. */
  char *running = text_in_file(loader, "ld.so (Debian GLIBC ", ')');
  if (!running) FAIL("--libc needs Debian's loader, and '%s' is another; leave out --libc", loader);
  if (strcmp(built, running) != 0) {
    FAIL("the patched glibc was built from libc6 %s, but '%s' is from libc6 %s; " BUILD_IT
         " again, or leave out --libc",
         built, loader, running);
  }
  free(running);
  free(built);
  free(record);
}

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
static bool names_rival(char *line, const char *patched_libc) {
  char *address = strrchr(line, ' ');
  if (!address) return false;
  *address = '\0';
  const char *arrow = strstr(line, " => ");
  const char *path = arrow ? arrow + strlen(" => ") : line + 1;
  struct elf_facts facts;
  return strcmp(path, patched_libc) != 0 && elf_file_read(path, &facts) && facts.defines_malloc;
}

bool libc_route_has_rival(const char *executable) {
  pid_t child;
  FILE *list = list_libraries(executable, &child);
  char *patched_libc = layout_path(LAYOUT_LIBC);
  char *line = NULL;
  size_t capacity = 0;
  bool found = false;
  while (list && getline(&line, &capacity, list) > 0) {
    found = found || names_rival(line, patched_libc);
  }
  /* There is no child to wait for if the caller ignores SIGCHLD. */
  if (!list || ferror(list) || fclose(list) != 0 ||
      (waitpid(child, NULL, 0) < 0 && errno != ECHILD)) {
    FAIL("can't list the libraries of '%s': %m", executable);
  }
  free(line);
  free(patched_libc);
  return found;
}

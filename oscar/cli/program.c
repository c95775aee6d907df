#include "cli/program.h"

#include <elf.h>
#include <errno.h>
#include <paths.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"

/* The kernel reads this much of a #! line. It follows five of them, but env starts it afresh. */
enum { FIRST_LINE_MAX = 256, INTERPRETERS_MAX = 16 };

#define BLANKS " \t"
#define DEFAULT_PATH "/bin:/usr/bin"

static int failure_status(void) {
  return errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

void program_fail(const char *name) {
  int status = failure_status();
  FAIL_WITH(status, "can't run '%s': %m", name);
}

static bool can_execute(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) return false;
  errno = EACCES;
  return S_ISREG(status.st_mode) && eaccess(path, X_OK) == 0;
}

/* Returns NULL with errno set if there is no such program. */
static char *search(const char *name) {
  if (!*name || strchr(name, '/')) return can_execute(name) ? formatted("%s", name) : NULL;
  const char *path = getenv("PATH");
  char *folders = formatted("%s", path ? path : DEFAULT_PATH);
  char *found = NULL;
  int error = ENOENT;
  for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":"));) {
    found = formatted("%s/%s", *folder ? folder : ".", name);
    if (can_execute(found)) break;
    if (errno == EACCES) error = EACCES;
    free(found);
    found = NULL;
  }
  free(folders);
  errno = error;
  return found;
}

char *program_find(const char *name) {
  char *path = search(name);
  if (!path) program_fail(name);
  return path;
}

/* The command in "#!/usr/bin/env [-S] [NAME=VALUE...] COMMAND", or NULL for any other use of env.
 */
static const char *command_of_env(char **words) {
  const char *word = strtok_r(NULL, BLANKS, words);
  if (word && !strcmp(word, "-S")) word = strtok_r(NULL, BLANKS, words);
  while (word && strchr(word, '=') && strncmp(word, "PATH=", strlen("PATH=")) != 0) {
    word = strtok_r(NULL, BLANKS, words);
  }
  return word && *word != '-' && !strpbrk(word, "=$'\"\\") ? word : NULL;
}

/* Returns NULL if the file needs no interpreter, or can't be read. */
static char *interpreter_of(const char *path) {
  char line[FIRST_LINE_MAX + 1] = "";
  FILE *file = fopen(path, "re");
  if (!file) return NULL;
  size_t length = fread(line, 1, FIRST_LINE_MAX, file);
  if (ferror(file) || fclose(file) != 0) FAIL("can't read '%s': %m", path);
  if (length >= SELFMAG && !memcmp(line, ELFMAG, SELFMAG)) return NULL;

  line[strcspn(line, "\n")] = '\0';
  char *words;
  const char *name = strncmp(line, "#!", 2) ? NULL : strtok_r(line + 2, BLANKS, &words);
  /* execvp gives the shell whatever the kernel does not recognise. */
  if (!name) return formatted("%s", _PATH_BSHELL);

  const char *command = strcmp(basename(name), "env") ? NULL : command_of_env(&words);
  char *interpreter = NULL;
  if (command) {
    interpreter = search(command);
  } else if (can_execute(name)) {
    interpreter = formatted("%s", name);
  }
  if (!interpreter) {
    int status = failure_status();
    FAIL_WITH(status, "can't run '%s', the interpreter of '%s': %m", command ? command : name,
              path);
  }
  return interpreter;
}

char *program_executable(const char *path) {
  char *executable = formatted("%s", path);
  for (int depth = 0; depth < INTERPRETERS_MAX; depth++) {
    char *interpreter = interpreter_of(executable);
    if (!interpreter) return executable;
    free(executable);
    executable = interpreter;
  }
  errno = ELOOP;
  program_fail(path);
}

#include "cli/option_path.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"

static void make_absolute(const char *name, char *path, bool is_pattern) {
  if (*path == '/') return;
  char *folder = getcwd(NULL, 0), *absolute = NULL;
  if (!folder) FAIL("can't find the current folder, which holds '%s': %m", path);
  for (char *rest = folder, *piece; (piece = strsep(&rest, "%"));) {
    append(&absolute, is_pattern ? "%%" : "%", piece);
  }
  append(&absolute, "/", path);
  if (snprintf(path, OPTION_PATH_MAX, "%s", absolute) >= OPTION_PATH_MAX) {
    FAIL("the path in option '%s' must be shorter than %d bytes: '%s'", name, OPTION_PATH_MAX,
         absolute);
  }
  free(absolute);
  free(folder);
}

/* The file is not created before it is needed. */
static bool can_write(char *path) {
  struct stat status;
  bool exists = stat(path, &status) == 0;
  if (exists ? S_ISDIR(status.st_mode) : strrchr(path, '/')[1] == '\0') {
    errno = EISDIR;
    return false;
  }
  return exists ? access(path, W_OK) == 0 : errno == ENOENT && access(dirname(path), W_OK) == 0;
}

/* Only the part before the first %p or %e is the same for every process. */
static bool can_write_pattern(const char *pattern) {
  char path[OPTION_PATH_MAX], *end = path;
  for (; *pattern && !(*pattern == '%' && (pattern[1] == 'p' || pattern[1] == 'e')); pattern++) {
    pattern += *pattern == '%' && pattern[1] == '%';
    *end++ = *pattern;
  }
  *end = '\0';
  if (!*pattern) return can_write(path);
  strrchr(path, '/')[1] = '\0';
  if (strrchr(pattern, '/') && !strrchr(pattern, '/')[1]) {
    errno = EISDIR;
    return false;
  }
  return access(path, strchr(pattern, '/') ? X_OK : W_OK | X_OK) == 0;
}

/* The runtime only appends to this one. */
static bool can_create(const char *path) {
  int file = open(path, O_WRONLY | O_CREAT | O_NOCTTY | O_NONBLOCK, S_IRUSR | S_IWUSR);
  return file >= 0 && close(file) == 0;
}

static bool can_use(const char *path, int how) {
  struct stat status;
  if (stat(path, &status) != 0) return false;
  errno = EISDIR;
  return !S_ISDIR(status.st_mode) && access(path, how) == 0;
}

static bool is_pipe(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

void option_path_settle(const struct option_spec *spec, char *path) {
  make_absolute(spec->name, path, spec->offset == offsetof(struct options, log));
  switch (spec->offset) {
    case offsetof(struct options, log):
      if (!can_write_pattern(path)) FAIL("can't write the log '%s': %m", path);
      break;
    case offsetof(struct options, collect):
      if (!can_create(path)) FAIL("can't collect reports in '%s': %m", path);
      break;
    case offsetof(struct options, symbolizer):
      if (!can_use(path, X_OK)) FAIL("can't run the symbolizer '%s': %m", path);
      break;
    default:
      if (!can_use(path, R_OK)) FAIL("can't read the %s file '%s': %m", spec->name, path);
      if (is_pipe(path)) {
        FAIL("the %s file '%s' can't be a pipe, since every process reads it", spec->name, path);
      }
  }
}

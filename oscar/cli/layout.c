#include "cli/layout.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"

const char *layout_command(void) {
  static char command[PATH_MAX];
  if (!*command && readlink("/proc/self/exe", command, sizeof command - 1) < 0) {
    FAIL("can't find where Oscar is installed: /proc/self/exe: %m");
  }
  return command;
}

static const char *prefix(void) {
  static const char *folder;
  if (!folder) folder = dirname(dirname(formatted("%s", layout_command())));
  return strcmp(folder, "/") != 0 ? folder : "";
}

char *layout_path(const char *part) {
  return formatted("%s%s", prefix(), part);
}

void layout_require(const char *part, const char *complaint) {
  char *path = layout_path(part);
  if (access(path, R_OK) != 0) FAIL("%s: '%s': %m", complaint, path);
  free(path);
}

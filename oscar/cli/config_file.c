#include "cli/config_file.h"

#include <stdio.h>
#include <string.h>

#include "base/config.h"
#include "base/file.h"
#include "base/words.h"
#include "cli/message.h"

/* Lasts until the next call. */
static struct slice read_file(const char *path) {
  static char bytes[TEXT_FILE_MAX];
  FILE *file = fopen(path, "re");
  size_t length = file ? fread(bytes, 1, sizeof bytes, file) : 0;
  if (!file || ferror(file) || fclose(file) != 0) FAIL("can't read '%s': %m", path);
  return (struct slice){bytes, length};
}

bool config_file_sets(const char *path, const char *name) {
  struct lines lines = {read_file(path), 0};
  for (struct slice line; words_next_line(&lines, &line) && *line.at != '[';) {
    const struct option_spec *spec = options_apply(&(struct options){0}, line, &(struct text){0});
    if (spec && !strcmp(spec->name, name)) return true;
  }
  return false;
}

void config_file_apply(struct options *options, const char *list, const char *path,
                       const char *executable) {
  if (!*options->config) return;
  char *real = realpath(executable, NULL);
  if (!real) FAIL("can't resolve '%s': %m", executable);
  struct options result;
  if (config_parse(&result, read_file(options->config), options->config, list,
                   (const char *[]){path, real}, &(struct text){0})) {
    *options = result;
  }
  free(real);
}

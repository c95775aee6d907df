#include "heap/settings.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/config.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/rules.h"
#include "report/module.h"
#include "report/output.h"
#include "report/suppressions.h"

enum { EXIT_BAD_OPTIONS = 125 };

#define VARIABLE "OSCAR_OPTIONS"

static _Noreturn void refuse(const char *origin, const char *reason) {
  struct text line = {0};
  text_add(&line, "oscar: ");
  text_add_escaped(&line, origin, strlen(origin));
  text_add(&line, ": ");
  text_add(&line, reason);
  *oscar_options.log = '\0';
  output_report(&line);
  _exit(EXIT_BAD_OPTIONS);
}

static struct slice must_read(const char *path) {
  struct slice file = {0};
  long error = file_read(path, &file);
  if (error == -EFBIG) refuse(path, "larger than 1 MiB");
  if (error == -ESPIPE) refuse(path, "a pipe won't do, as each new program reads the file again");
  if (error) refuse(path, strerrordesc_np((int)-error));
  return file;
}

static NOINLINE void read_config(const char *list, struct text *reason) {
  char path[OPTION_PATH_MAX];
  memcpy(path, oscar_options.config, sizeof path);
  const char *const program[] = {module_started_path(), module_path(NULL)};
  struct slice file = must_read(path);
  if (!config_parse(&oscar_options, file, path, list, program, reason) ||
      !options_settle(&oscar_options, reason)) {
    refuse(path, reason->bytes);
  }
  file_release(file);
}

void settings_refuse(const char *reason) {
  refuse(VARIABLE, reason);
}

void settings_read(void) {
  const char *list = environment_value(environment_at_start(), VARIABLE);
  struct text reason = {0};
  if (!options_parse(&oscar_options, list, &reason)) refuse(VARIABLE, reason.bytes);
  if (*oscar_options.config) {
    read_config(list, &reason);
  } else if (!options_settle(&oscar_options, &reason)) {
    refuse(VARIABLE, reason.bytes);
  }
  if (!*oscar_options.suppressions) return;
  struct slice rules = must_read(oscar_options.suppressions);
  if (!rules_check(rules, &reason)) refuse(oscar_options.suppressions, reason.bytes);
  suppressions_set(rules);
}

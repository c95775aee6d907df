#include "cli/option_list.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/options.h"
#include "cli/environment.h"
#include "cli/message.h"

#define VARIABLE "OSCAR_OPTIONS"

static struct options parse(const char *list, const char *origin) {
  struct options options;
  struct text error = {0};
  if (!options_parse(&options, list, &error)) FAIL("%s%s", origin, error.bytes);
  return options;
}

void option_list_add(char **list, const char *item) {
  char *escaped = formatted("%*s", 2 * (int)strlen(item), "");
  char *end = escaped;
  for (; *item; item++) {
    if (strchr("\\:\n", *item) || (!item[1] && strchr(" \t\r", *item))) *end++ = '\\';
    *end++ = *item;
  }
  *end = '\0';
  append(list, ":", escaped);
  free(escaped);
}

static char *item_of(const struct options *options, const struct option_spec *spec) {
  const void *field = (const char *)options + spec->offset;
  const uint64_t *number = field;
  if (spec->type == OPTION_PATH) return formatted("%s=%s", spec->name, (const char *)field);
  if (spec->type != OPTION_CHOICE) return formatted("%s=%" PRIu64, spec->name, *number);
  struct text word = {0};
  options_describe_choice(&word, spec->name, *number);
  return formatted("%s=%s", spec->name, word.bytes);
}

/* Lists what differs from the defaults, so nesting `oscar run` does not make the variable grow. */
static char *list_of(const struct options *options) {
  struct options defaults = parse(NULL, "");
  char *list = NULL;
  for (size_t i = 0; i < option_spec_count; i++) {
    char *item = item_of(options, &option_specs[i]);
    char *initial = item_of(&defaults, &option_specs[i]);
    if (strcmp(item, initial) != 0) option_list_add(&list, item);
    free(item);
    free(initial);
  }
  return list ? list : formatted("%s", "");
}

char *option_list_inherit(void) {
  struct options options = parse(getenv(VARIABLE), VARIABLE ": ");
  return list_of(&options);
}

static void make_absolute(char path[OPTION_PATH_MAX]) {
  if (*path == '/') return;
  char *folder = getcwd(NULL, 0);
  if (!folder) FAIL("can't find the current folder, which holds the log: %m");
  char *absolute = formatted("%s/%s", folder, path);
  if (snprintf(path, OPTION_PATH_MAX, "%s", absolute) >= OPTION_PATH_MAX) {
    FAIL("the log's path must be shorter than %d bytes: '%s'", OPTION_PATH_MAX, absolute);
  }
  free(absolute);
  free(folder);
}

/* Found out now, rather than when a report is due. The file is not created before then. */
static void check_writable(const char *log) {
  char folder[OPTION_PATH_MAX];
  snprintf(folder, sizeof folder, "%s", log);
  struct stat status;
  bool exists = stat(log, &status) == 0;
  if (exists ? S_ISDIR(status.st_mode) : strrchr(log, '/')[1] == '\0') {
    errno = EISDIR;
  } else if (exists ? access(log, W_OK) == 0
                    : errno == ENOENT && access(dirname(folder), W_OK) == 0) {
    return;
  }
  FAIL("can't write the log '%s': %m", log);
}

void option_list_export(const char *list) {
  struct options options = parse(list, "");
  if (*options.log) {
    make_absolute(options.log);
    check_writable(options.log);
  }
  char *value = list_of(&options);
  environment_set(VARIABLE, value);
  free(value);
}

void option_list_help(void) {
  for (const struct option_spec *spec = option_specs; spec < option_specs + option_spec_count;
       spec++) {
    const char *values = spec->values;
    if (spec->type == OPTION_FLAG) values = "0|1";
    if (spec->type == OPTION_PATH) values = "FILE";
    printf("  %s=%s", spec->name, values);
    if (*spec->initial) printf(" (default %s)", spec->initial);
    printf("\n      %s\n", spec->help);
  }
}

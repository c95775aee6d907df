#include "cli/option_list.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/config_file.h"
#include "cli/environment.h"
#include "cli/layout.h"
#include "cli/message.h"
#include "cli/option_path.h"

#define VARIABLE "OSCAR_OPTIONS"

static struct options parse(const char *list, const char *origin) {
  struct options options;
  struct text error = {0};
  if (!options_parse(&options, list, &error)) FAIL("%s%s", origin, error.bytes);
  return options;
}

void option_list_add(char **list, const char *item) {
  char *quoted = formatted("%*s", 2 * (int)strlen(item), "");
  char *end = quoted;
  for (; *item; item++) {
    if (strchr("\\:\n", *item) || (!item[1] && strchr(" \t\r", *item))) *end++ = '\\';
    *end++ = *item;
  }
  *end = '\0';
  append(list, ":", quoted);
  free(quoted);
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

/* A valid item that differs from the default. */
static char *other_item(const struct option_spec *spec) {
  const char *value = "?";
  if (spec->type == OPTION_FLAG) {
    value = *spec->initial == '0' ? "1" : "0";
  } else if (spec->type != OPTION_PATH) {
    const char *separator = spec->type == OPTION_CHOICE ? "|" : ".";
    size_t first = strcspn(spec->values, separator);
    if (strlen(spec->initial) != first || strncmp(spec->values, spec->initial, first) != 0) {
      return formatted("%s=%.*s", spec->name, (int)first, spec->values);
    }
    value = strrchr(spec->values, *separator) + 1;
  }
  return formatted("%s=%s", spec->name, value);
}

/* The values that `given` would yield if every default were another. An option that it sets has
 * the same value either way. */
static struct options parse_with_other_defaults(const char *given) {
  char *list = NULL;
  for (size_t i = 0; i < option_spec_count; i++) {
    char *item = other_item(&option_specs[i]);
    append(&list, ":", item);
    free(item);
  }
  append(&list, ":", given);
  struct options options = parse(list, "");
  free(list);
  return options;
}

static bool is_given(const struct options *options, const struct options *other,
                     const struct option_spec *spec) {
  const char *a = (const char *)options + spec->offset, *b = (const char *)other + spec->offset;
  return spec->type == OPTION_PATH ? !strcmp(a, b) : !memcmp(a, b, sizeof(uint64_t));
}

/* Lists each given option once, so nesting `oscar run` does not make the variable grow. One that
 * is given its default stays, since it overrides a config file. */
static char *list_of(const char *given, void (*adjust)(const struct option_spec *, char *path)) {
  struct options options = parse(given, ""), other = parse_with_other_defaults(given);
  char *list = NULL;
  for (const struct option_spec *spec = option_specs; spec < option_specs + option_spec_count;
       spec++) {
    if (!is_given(&options, &other, spec)) continue;
    char *field = (char *)&options + spec->offset;
    if (adjust && spec->type == OPTION_PATH && *field) adjust(spec, field);
    char *item = item_of(&options, spec);
    option_list_add(&list, item);
    free(item);
  }
  return list ? list : formatted("%s", "");
}

char *option_list_inherit(void) {
  const char *inherited = getenv(VARIABLE);
  parse(inherited, VARIABLE ": ");
  return list_of(inherited ? inherited : "", NULL);
}

void option_list_set(char **list, const char *name, const char *value) {
  char *item = formatted("%s=%s", name, value);
  option_list_add(list, item);
  free(item);
}

static bool names_symbolizer(const char *list) {
  struct options options = parse(list, ""), other = parse_with_other_defaults(list);
  return !strcmp(options.symbolizer, other.symbolizer) ||
         (*options.config && config_file_sets(options.config, "symbolizer"));
}

struct options option_list_export(char **list) {
  char *value = list_of(*list, option_path_settle);
  if (!names_symbolizer(value)) option_list_set(&value, "symbolizer", layout_command());
  free(*list);
  *list = list_of(value, NULL);
  free(value);
  environment_set(VARIABLE, *list);
  return parse(*list, "");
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

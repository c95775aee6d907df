#include "cli/flags.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "cli/message.h"

enum { FLAGS_MAX = 32, HELP_COLUMN = 28 };

static _Noreturn void reject(const struct flag *flags, const char *word) {
  char *names = NULL;
  for (; flags->name; flags++) {
    if (flags->help) append(&names, ", --", flags->name);
  }
  FAIL("bad flag '%s'; valid flags are --%s", word, names);
}

const struct flag *flags_next(const struct flag *flags, int argc, char **argv, bool anywhere) {
  struct option table[FLAGS_MAX + 1] = {0};
  char letters[2 * FLAGS_MAX + sizeof "+:"] = "+:", *end = letters + strlen(letters);
  for (int i = 0; i < FLAGS_MAX && flags[i].name; i++) {
    int has_value = flags[i].value ? required_argument : no_argument;
    table[i] = (struct option){flags[i].name, has_value, NULL, FLAG_LONG_ONLY + i};
    if (flags[i].key >= FLAG_LONG_ONLY) continue;
    *end++ = (char)flags[i].key;
    if (flags[i].value) *end++ = ':';
  }
  char **word = argv + optind;
  while (anywhere && *word && (**word != '-' || !(*word)[1])) word++;
  const char *text = *word;
  int found = getopt_long(argc, argv, letters + anywhere, table, NULL);
  if (found == -1) return NULL;
  if (found == ':') FAIL("the flag '%s' needs a value", text);
  if (found >= FLAG_LONG_ONLY) return &flags[found - FLAG_LONG_ONLY];
  for (const struct flag *flag = flags; flag->name; flag++) {
    if (flag->key == found) return flag;
  }
  reject(flags, text);
}

void flags_help(const struct flag *flags) {
  for (const struct flag *flag = flags; flag->name; flag++) {
    if (!flag->help) continue;
    int width = flag->key < FLAG_LONG_ONLY ? printf("  -%c, ", flag->key) : printf("      ");
    width += printf("--%s %s", flag->name, flag->value ? flag->value : "");
    printf("%*s%s\n", HELP_COLUMN - width, "", flag->help);
  }
}

int flags_number(const struct flag *flag, int low, int high) {
  char *end;
  long number = strtol(optarg, &end, 10);
  if (end == optarg || end[strspn(end, " \t\r\n")] || number < low || number > high) {
    FAIL("bad value '%s' for --%s; valid values are %d..%d", optarg, flag->name, low, high);
  }
  return (int)number;
}

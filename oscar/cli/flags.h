/* Reads a subcommand's flags from one table, which also gives their help and their errors. */
#ifndef OSCAR_CLI_FLAGS_H
#define OSCAR_CLI_FLAGS_H

#include <stdbool.h>

/* A flag's key is its short form, or at least this if it has none. */
enum { FLAG_LONG_ONLY = 256 };

/* A table ends in a flag with no name. A flag with no help is for Oscar's own use. */
struct flag {
  int key;
  const char *name, *value, *help;
};

/* Returns the next flag, with its value in `optarg`, or NULL with the operands at `optind`. Flags
 * may follow operands only if `anywhere`. A bad flag ends the process with a message. */
const struct flag *flags_next(const struct flag *flags, int argc, char **argv, bool anywhere);

void flags_help(const struct flag *flags);

/* `optarg` as a whole number within these limits, or the process ends. */
int flags_number(const struct flag *flag, int low, int high);

#endif

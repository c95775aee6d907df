/* Parses the file of the option `config`: KEY=VALUE lines, for every program at first, and after a
 * line [PATTERN] for the programs that it names. Allocates nothing. */
#ifndef OSCAR_BASE_CONFIG_H
#define OSCAR_BASE_CONFIG_H

#include "base/options.h"

/* Sets `options` from the defaults, the file's first lines, `list`, and the sections that match
 * either of the program's paths, in that order. `path` is the file's own. A bad line in any section
 * returns false, with its number in `error`. Not reentrant. */
bool config_parse(struct options *options, struct slice file, const char *path, const char *list,
                  const char *const program[2], struct text *error);

#endif

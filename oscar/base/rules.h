/* Parses the file of the option `suppressions`: lines of module:PATTERN and function:PATTERN.
 * Allocates nothing. */
#ifndef OSCAR_BASE_RULES_H
#define OSCAR_BASE_RULES_H

#include <stdbool.h>

#include "base/text.h"

/* On a bad line, returns false with its number in `error`. */
bool rules_check(struct slice file, struct text *error);

/* Leaves out what the compiler adds to the names of a function's pieces, such as .cold. */
struct slice rules_stem(struct slice function);

/* Whether a line of a good file names the module at `path`, or `function` or its stem. `function`
 * may be empty. */
bool rules_match(struct slice file, const char *path, struct slice function);

#endif

/* Owns the paths among the options. Each is made absolute, since the program may change folder,
 * and is checked now rather than when a report is due. */
#ifndef OSCAR_CLI_OPTION_PATH_H
#define OSCAR_CLI_OPTION_PATH_H

#include "base/options.h"

/* `path` has room for OPTION_PATH_MAX bytes. A bad one ends the process with a message. */
void option_path_settle(const struct option_spec *spec, char *path);

#endif

/* Reads the file of the option `config`, for the options on which `oscar run` itself acts. A bad
 * line is left for the runtime to refuse. */
#ifndef OSCAR_CLI_CONFIG_FILE_H
#define OSCAR_CLI_CONFIG_FILE_H

#include "base/options.h"

/* Whether a line before the first section sets this option, which OSCAR_OPTIONS would override. */
bool config_file_sets(const char *path, const char *name);

/* Makes `options` those that the runtime will arrive at from `list` and their config file, if they
 * name one, for the program that is started as `path` and runs as `executable`. */
void config_file_apply(struct options *options, const char *list, const char *path,
                       const char *executable);

#endif

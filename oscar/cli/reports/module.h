/* Owns the executables and libraries that frames name: finds each, proves by its build id that it
 * is the one that ran, and finds its debug information, on this machine alone. */
#ifndef OSCAR_CLI_REPORTS_MODULE_H
#define OSCAR_CLI_REPORTS_MODULE_H

#include <elfutils/libdwfl.h>

/* Also looks in `folder`: for .build-id/XX/YYYY.debug, and for files by their names. */
void module_search_in(const char *folder);

/* `build_id` may be NULL, and `pid`, the process that reported, 0. Returns NULL with a `problem`
 * if there is no file to trust. Either result lasts until the next call. */
Dwfl_Module *module_open(const char *path, const char *build_id, int64_t pid, const char **problem);

#endif

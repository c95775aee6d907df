/* Owns the file in which every process of a run leaves its reports, and the summary of them. */
#ifndef OSCAR_CLI_COLLECTION_H
#define OSCAR_CLI_COLLECTION_H

#include <stdbool.h>
#include <stddef.h>

/* Creates the file, which lasts until this process exits or collection_finish, and returns its
 * path. Any user who is told the path can write to it, but no other can list or read it. */
const char *collection_create(void);

/* Appends the reports to the file `outer` unless that is "", lists the distinct bugs on stderr,
 * and returns the number of reports. */
size_t collection_finish(const char *outer, bool as_json);

#endif

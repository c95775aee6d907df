/* Whole files in memory, for start-up and for reports. */
#ifndef OSCAR_BASE_FILE_H
#define OSCAR_BASE_FILE_H

#include "base/common.h"
#include "base/text.h"

#define TEXT_FILE_MAX MIB

/* A copy, which later edits of the file don't reach. Returns 0 or -errno: -EFBIG past the limit,
 * and -ESPIPE for a pipe. */
MUST_USE long file_read(const char *path, struct slice *bytes);

/* The file itself. Empty if it can't be had. */
struct slice file_map(const char *path);

/* For either. */
void file_release(struct slice bytes);

#endif

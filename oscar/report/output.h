/* Owns where Oscar's lines go: the log file if there is one, or stderr. Takes no lock, allocates
 * nothing, and raises neither SIGPIPE nor SIGXFSZ. */
#ifndef OSCAR_REPORT_OUTPUT_H
#define OSCAR_REPORT_OUTPUT_H

#include <stdbool.h>

#include "base/text.h"

/* Notes which file stderr is, and opens the log. Returns -errno if that fails. */
long output_start(void);

/* A daemon that closes its stderr must really let go of it. */
void output_after_fork(void);

/* For a dying process: like glibc's own last words, this goes to whatever descriptor 2 is now. */
void output_report(struct text *line);

/* For a process that goes on: dropped if the program has reused descriptor 2. */
void output_remark(struct text *line);

#endif

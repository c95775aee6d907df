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

/* The last part of the program's first argument, as it was at start-up. */
const char *output_program(void);

struct destination {
  long descriptor; /* negative if there is none */
  bool opened;
};

/* A dying process, like glibc with its last words, may use whatever descriptor 2 is now. One that
 * `goes_on` gets none if the program has reused it. */
struct destination output_open(bool goes_on);
void output_write(long descriptor, struct slice bytes);
void output_close(struct destination destination);

/* One line, by a dying process and by one that goes on. */
void output_report(struct text *line);
void output_remark(struct text *line);

/* Appends to the file of the option `collect`. */
void output_collect(struct slice bytes);

#endif

/* Runs `oscar symbolize` on a report, in a process of its own, so that nothing which reads debug
 * information runs on a damaged heap. The program sees no child, no signal and no descriptor. */
#ifndef OSCAR_REPORT_SYMBOLIZER_H
#define OSCAR_REPORT_SYMBOLIZER_H

#include <stdbool.h>

#include "base/text.h"

enum { SYMBOLIZER_SECONDS = 20 };

/* Notes which file the option names. After a chroot, that path could be anybody's. */
void symbolizer_start(void);

/* False if the report has yet to be written. Only for the thread whose turn it is to report. */
bool symbolizer_run(struct slice report, long destination);

#endif

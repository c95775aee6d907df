/* Puts a finding into the two raw forms of docs/reports.md. It has one buffer, so only the thread
 * whose turn it is to report may call it. */
#ifndef OSCAR_REPORT_RENDER_H
#define OSCAR_REPORT_RENDER_H

#include "base/options.h"
#include "report/finding.h"

/* Valid until the next call. It ends in a newline. */
struct slice render(const struct finding *finding, enum report_form form);

#endif

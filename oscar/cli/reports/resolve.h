/* Adds to a report what can be learnt from the files on this machine. */
#ifndef OSCAR_CLI_REPORTS_RESOLVE_H
#define OSCAR_CLI_REPORTS_RESOLVE_H

#include "cli/reports/record.h"

/* Gives frames their functions, files and lines, and the report its site, its bug id and a note for
 * each module that can't be trusted. Frames that have a line already are left alone. */
void resolve_report(json_object *report);

#endif

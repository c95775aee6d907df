/* Owns what identifies a bug: the frame to blame, and an id. The id depends on the kind and on the
 * user's frames in the first two stacks, and on no address, folder or process. */
#ifndef OSCAR_CLI_REPORTS_SITE_H
#define OSCAR_CLI_REPORTS_SITE_H

#include "cli/reports/record.h"

/* The member in which a frame that was just looked up has its key (see source.h). */
#define SITE_KEY "key"

/* Sets "site" and "bug_id", and removes the frames' keys. */
void site_identify(json_object *report);

#endif

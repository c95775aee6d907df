/* Reads a report's text, raw or symbolised, a line at a time. Lines have no prefix and no end. */
#ifndef OSCAR_CLI_REPORTS_TEXT_READER_H
#define OSCAR_CLI_REPORTS_TEXT_READER_H

#include "cli/reports/record.h"

enum text_line { TEXT_FOREIGN, TEXT_DETAIL, TEXT_SUMMARY };

/* Returns a new report if `line` is the first of one, or else NULL. */
json_object *text_read_first(const char *line);

/* Adds a later line to the report, unless it is foreign. The summary is the last. */
enum text_line text_read_next(json_object *report, const char *line);

#endif

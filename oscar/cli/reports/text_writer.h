/* Writes a report as text that text_reader.h reads back. */
#ifndef OSCAR_CLI_REPORTS_TEXT_WRITER_H
#define OSCAR_CLI_REPORTS_TEXT_WRITER_H

#include "cli/reports/record.h"

struct text_style {
  const char *prefix, *line_end;
  bool colour;
};

/* Leaves out the prefix of the first line. */
void text_write_report(FILE *out, const json_object *report, struct text_style style);

/* "KIND in FUNCTION at FILE:LINE", or as much as is known. */
void text_write_headline(FILE *out, const json_object *report, bool colour);

/* Whether the descriptor is a terminal whose user has not asked for plain text. */
bool text_wants_colour(int descriptor);

#endif

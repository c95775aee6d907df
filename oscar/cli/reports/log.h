/* Finds the reports in a log, and writes the log again with those reports resolved. Other lines
 * pass through byte for byte. A logger may have put a prefix on each line, and other processes'
 * lines between those of a report. */
#ifndef OSCAR_CLI_REPORTS_LOG_H
#define OSCAR_CLI_REPORTS_LOG_H

#include <stdbool.h>
#include <stdio.h>

enum log_form { LOG_SAME_FORM, LOG_TEXT, LOG_JSON };

struct log_output {
  enum log_form form;
  bool colour;
  /* Gets each report whole. */
  void (*write)(const char *bytes, size_t length);
};

/* Returns false, with errno set, if the input can't be read. */
bool log_filter(FILE *input, const struct log_output *output);

#endif

#include "cli/doctor/finding.h"

#include <stdarg.h>
#include <stdio.h>

#include "cli/message.h"

static const char *const labels[] = {"ok", "note", "WARNING", "PROBLEM", "  fix"};
static int counts[FIX + 1];

void finding_heading(const char *title) {
  puts(title);
}

void finding(enum level level, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message;
  if (vasprintf(&message, format, arguments) < 0) FAIL("%m");
  va_end(arguments);
  char *line = escaped(message);
  printf("  %-8s %s\n", labels[level], line);
  counts[level]++;
  free(line);
  free(message);
}

void findings_finish(void) {
  printf("\n%d problem%s, %d warning%s\n", counts[PROBLEM], counts[PROBLEM] == 1 ? "" : "s",
         counts[WARNING], counts[WARNING] == 1 ? "" : "s");
  finish_with(counts[PROBLEM] ? EXIT_FAILURE : EXIT_SUCCESS);
}

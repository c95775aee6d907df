#include "cli/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

static char *formatted_list(const char *format, va_list arguments) {
  char *string;
  if (vasprintf(&string, format, arguments) < 0) {
    perror("oscar");
    exit(EXIT_OSCAR_FAILED);
  }
  return string;
}

char *formatted(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *string = formatted_list(format, arguments);
  va_end(arguments);
  return string;
}

void append(char **string, const char *separator, const char *more) {
  char *longer = *string ? formatted("%s%s%s", *string, separator, more) : formatted("%s", more);
  free(*string);
  *string = longer;
}

char *escaped(const char *string) {
  /* In pieces that fit a text even if every byte is escaped. */
  enum { PIECE = TEXT_MAX / sizeof "\\xNN" };
  char *line = formatted("%s", "");
  for (const char *rest = string; *rest; rest += strnlen(rest, PIECE)) {
    struct text piece = {0};
    text_add_escaped(&piece, rest, strnlen(rest, PIECE));
    append(&line, "", piece.bytes);
  }
  return line;
}

void say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message = formatted_list(format, arguments);
  va_end(arguments);
  char *line = escaped(message);
  fprintf(stderr, "oscar: %s\n", line);
  free(line);
  free(message);
}

void finish_with(int status) {
  if (fflush(stdout) != 0 || ferror(stdout)) FAIL("can't write to stdout: %m");
  exit(status);
}

void finish_output(void) {
  finish_with(EXIT_SUCCESS);
}

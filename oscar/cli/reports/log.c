#include "cli/reports/log.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "cli/message.h"
#include "cli/reports/resolve.h"
#include "cli/reports/text_reader.h"
#include "cli/reports/text_writer.h"

#define DIGITS "0123456789"

/* A report that lacks its summary ends after this many lines of other processes. */
enum { OPEN_MAX = 16, PATIENCE = 64 };

struct line {
  const char *bytes; /* as read */
  const char *text;  /* without the line's end; empty if it holds a NUL */
  const char *end;
};

struct open_report {
  json_object *report;
  char *prefix;
  bool prefix_repeats;
  const char *line_end;
  char *first_line; /* as read, while it is the only one */
  int lines_missed;
};

struct filter {
  const struct log_output *output;
  size_t count;
  struct open_report open[OPEN_MAX]; /* oldest first */
};

static void write_report(const struct log_output *output, const struct open_report *open,
                         bool as_json) {
  resolve_report(open->report);
  char *bytes;
  size_t length;
  FILE *out = open_memstream(&bytes, &length);
  if (!out) FAIL("out of memory");
  fputs(open->prefix, out);
  if (as_json) {
    record_print(out, open->report);
    fputs(open->line_end, out);
  } else {
    const char *prefix = open->prefix_repeats ? open->prefix : "";
    text_write_report(out, open->report,
                      (struct text_style){prefix, open->line_end, output->colour});
  }
  if (ferror(out) || fclose(out) != 0) FAIL("out of memory");
  output->write(bytes, length);
  free(bytes);
}

static void release(struct open_report *open) {
  json_object_put(open->report);
  free(open->prefix);
  free(open->first_line);
}

static void finish(struct filter *filter, struct open_report *open) {
  bool as_json = filter->output->form == LOG_JSON;
  if (open->first_line && !as_json) {
    filter->output->write(open->first_line, strlen(open->first_line));
  } else {
    write_report(filter->output, open, as_json);
  }
  release(open);
  memmove(open, open + 1, (filter->open + --filter->count - open) * sizeof *open);
}

/* What follows the prefix, if the line has one like it. Times may differ, but not a "[PID]:". */
static const char *after_prefix(const char *text, const char *prefix) {
  for (char previous = '\0'; *prefix; previous = prefix[-1]) {
    size_t digits = strspn(prefix, DIGITS);
    bool is_pid = previous == '[' && !strncmp(prefix + digits, "]:", 2);
    if (digits && !is_pid && isdigit(*text)) {
      prefix += digits;
      text += strspn(text, DIGITS);
      continue;
    }
    size_t length = digits ? digits : 1;
    if (strncmp(text, prefix, length) != 0) return NULL;
    prefix += length;
    text += length;
  }
  return text;
}

/* Gives the line to an open report, and finishes those that it shows to be over. */
static bool continue_report(struct filter *filter, const struct line *line) {
  for (size_t i = filter->count; i--;) {
    struct open_report *open = &filter->open[i];
    const char *rest = open->prefix_repeats ? after_prefix(line->text, open->prefix) : line->text;
    enum text_line kind = rest ? text_read_next(open->report, rest) : TEXT_FOREIGN;
    if (!rest && open->first_line && !open->lines_missed) {
      /* The prefix may be just a line that the program had left unfinished. */
      kind = text_read_next(open->report, line->text);
      open->prefix_repeats = kind == TEXT_FOREIGN;
    }
    if (kind != TEXT_FOREIGN) {
      free(open->first_line);
      open->first_line = NULL;
      open->lines_missed = 0;
      if (kind == TEXT_SUMMARY) finish(filter, open);
      return true;
    }
    if (rest || ++open->lines_missed == PATIENCE) finish(filter, open);
  }
  return false;
}

static struct open_report begin(json_object *report, const struct line *line, const char *start) {
  char *prefix = formatted("%.*s", (int)(start - line->text), line->text);
  return (struct open_report){report, prefix, true, line->end, NULL, 0};
}

static bool begin_report(struct filter *filter, const struct line *line) {
  const char *start = strstr(line->text, RECORD_OPENING);
  json_object *report = start ? record_parse(start) : NULL;
  if (report) {
    struct open_report open = begin(report, line, start);
    write_report(filter->output, &open, filter->output->form != LOG_TEXT);
    release(&open);
    return true;
  }
  /* The logger's tag may be "oscar: " too. */
  for (start = line->text; (start = strstr(start, "oscar: ")); start++) {
    if (!(report = text_read_first(start))) continue;
    if (filter->count == OPEN_MAX) finish(filter, filter->open);
    struct open_report *open = &filter->open[filter->count++];
    *open = begin(report, line, start);
    open->first_line = formatted("%s", line->bytes);
    return true;
  }
  return false;
}

static void take_line(struct filter *filter, const char *bytes, size_t length) {
  size_t size = length - (bytes[length - 1] == '\n');
  bool has_return = size && bytes[size - 1] == '\r';
  char *text = strndup(bytes, strlen(bytes) == length ? size - has_return : 0);
  if (!text) FAIL("out of memory");
  struct line line = {bytes, text, has_return ? "\r\n" : "\n"};
  if (!continue_report(filter, &line) && !begin_report(filter, &line)) {
    filter->output->write(bytes, length);
  }
  free(text);
}

bool log_filter(FILE *input, const struct log_output *output) {
  struct filter filter = {.output = output};
  char *bytes = NULL;
  size_t capacity = 0;
  for (ssize_t length; (length = getline(&bytes, &capacity, input)) > 0;) {
    take_line(&filter, bytes, length);
  }
  int error = errno;
  while (filter.count) finish(&filter, filter.open);
  free(bytes);
  errno = error;
  return feof(input);
}

#include "cli/reports/text_writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/reports/escape.h"

#define RED "\033[1;31m"
#define BOLD "\033[1m"
#define BLUE "\033[1;34m"
#define GREEN "\033[32m"
#define FAINT "\033[2m"
#define PLAIN "\033[0m"

struct pen {
  FILE *out;
  struct text_style style;
};

static void paint(const struct pen *pen, const char *colour) {
  if (pen->style.colour) fputs(colour, pen->out);
}

static void new_line(const struct pen *pen, const char *start) {
  fprintf(pen->out, "%s%s%s", pen->style.line_end, pen->style.prefix, start);
}

/* `separator`, if any, is what the reader looks for around this name. */
static void put_name(const struct pen *pen, const char *name, const char *separator) {
  if (name && !strcmp(name, "??")) {
    fputs("\\x3f?", pen->out);
  } else {
    escape_text(pen->out, name ? name : "??", (const char *[]){" in process ", separator, NULL});
  }
}

static void put_coloured(const struct pen *pen, const char *colour, const char *name,
                         const char *separator) {
  paint(pen, colour);
  put_name(pen, name, separator);
  paint(pen, PLAIN);
}

static void put_place(const struct pen *pen, const json_object *frame, const char *separator) {
  const char *module = record_string(frame, "module");
  if (module) {
    put_name(pen, module, separator);
    fputc('+', pen->out);
  }
  put_name(pen, record_string(frame, module ? "offset" : "address"), separator);
}

static void put_line(const struct pen *pen, const json_object *frame) {
  fputs(" at ", pen->out);
  put_coloured(pen, GREEN, record_string(frame, "file"), NULL);
  fprintf(pen->out, ":%" PRId64, record_number(frame, "line"));
}

static void put_frame(const struct pen *pen, const json_object *frame) {
  const char *function = record_string(frame, "function"), *file = record_string(frame, "file");
  bool inlined = record_flag(frame, "inlined"), named = function || file || inlined;
  if (named) put_coloured(pen, BOLD, function, " at ");
  if (file) put_line(pen, frame);
  paint(pen, FAINT);
  if (named) fputs(inlined ? " (inlined" : " (", pen->out);
  if (!inlined) put_place(pen, frame, named ? " (" : NULL);
  /* A later pass, with more debug information, has a use for it. */
  const char *build_id = inlined || file ? NULL : record_string(frame, "build_id");
  if (build_id) {
    fputs(" build-id=", pen->out);
    put_name(pen, build_id, NULL);
  }
  if (named) fputc(')', pen->out);
  paint(pen, PLAIN);
}

static void put_stack(const struct pen *pen, const json_object *stack) {
  new_line(pen, "  ");
  put_coloured(pen, BLUE, record_string(stack, "event"), NULL);
  int64_t thread = record_number(stack, "thread");
  fprintf(pen->out, thread ? " by thread %" PRId64 ":" : " by an unknown thread:", thread);
  for (size_t i = 0; i < record_count(stack, "frames"); i++) {
    new_line(pen, "    ");
    fprintf(pen->out, "#%zu ", i);
    put_frame(pen, record_item(stack, "frames", i));
  }
}

static void put_bytes(const struct pen *pen, const json_object *bytes) {
  const char *hex = record_string(bytes, "hex");
  size_t length = hex ? strspn(hex, "0123456789abcdef") : 0;
  if (length < 2) return;
  new_line(pen, "  ");
  fprintf(pen->out, "bytes at offset %" PRId64 ":", record_number(bytes, "offset"));
  for (size_t i = 0; i + 1 < length; i += 2) fprintf(pen->out, " %.2s", hex + i);
}

void text_write_headline(FILE *out, const json_object *report, bool colour) {
  const struct pen *pen = &(struct pen){out, {.colour = colour}};
  put_coloured(pen, RED, record_string(report, "kind"), NULL);
  const json_object *site = record_member(report, "site", json_type_object);
  if (record_string(site, "function")) {
    fputs(" in ", out);
    put_coloured(pen, BOLD, record_string(site, "function"), " at ");
  }
  if (record_string(site, "file")) {
    put_line(pen, site);
  } else if (record_string(site, "module") || record_string(site, "address")) {
    fputs(" at ", out);
    put_place(pen, site, NULL);
  }
}

static void put_summary(const struct pen *pen, const json_object *report) {
  new_line(pen, "oscar: summary: ");
  text_write_headline(pen->out, report, pen->style.colour);
  if (record_number(report, "pid")) {
    fprintf(pen->out, " in process %" PRId64 " (", record_number(report, "pid"));
    put_name(pen, record_string(report, "program"), NULL);
    fputc(')', pen->out);
  }
  if (record_string(report, "bug_id")) {
    fputs(", bug ", pen->out);
    put_name(pen, record_string(report, "bug_id"), NULL);
  }
}

void text_write_report(FILE *out, const json_object *report, struct text_style style) {
  const struct pen *pen = &(struct pen){out, style};
  fputs("oscar: ", out);
  put_coloured(pen, RED, record_string(report, "kind"), NULL);
  fputs(": ", out);
  put_name(pen, record_string(report, "message"), NULL);
  for (size_t i = 0; i < record_count(report, "stacks"); i++) {
    put_stack(pen, record_item(report, "stacks", i));
  }
  for (size_t i = 0; i < record_count(report, "notes"); i++) {
    new_line(pen, "  ");
    put_name(pen, json_object_get_string(record_item(report, "notes", i)), NULL);
  }
  put_bytes(pen, record_member(report, "bytes", json_type_object));
  if (record_string(report, "suppression")) {
    new_line(pen, "  to suppress: ");
    put_name(pen, record_string(report, "suppression"), NULL);
  }
  put_summary(pen, report);
  fputs(style.line_end, out);
}

bool text_wants_colour(int descriptor) {
  const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
  return isatty(descriptor) && !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0;
}

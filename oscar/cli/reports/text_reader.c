#include "cli/reports/text_reader.h"

#include <ctype.h>
#include <string.h>

#include "cli/message.h"
#include "cli/reports/escape.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

static const char *const kinds[] = {"use-after-free",  "double-free",     "invalid-free",
                                    "invalid-shadow",  "mismatched-free", "heap-buffer-overflow",
                                    "isolated-access", "unbalanced-exit"};

/* What follows `start`, if `text` begins with it. */
static char *after(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) ? NULL : (char *)text + strlen(start);
}

/* Ends `text` at its first `separator`, and returns what followed that. */
static char *cut(char *text, const char *separator) {
  char *found = strstr(text, separator);
  if (!found) return NULL;
  *found = '\0';
  return found + strlen(separator);
}

/* If `text` ends in `separator` and then some `digits`, cuts both off and returns the digits. */
static char *cut_digits(char *text, const char *separator, const char *digits) {
  char *end = text + strlen(text), *start = end;
  while (start > text && strchr(digits, start[-1])) start--;
  size_t length = strlen(separator);
  if (start == end || (size_t)(start - text) < length || !after(start - length, separator)) {
    return NULL;
  }
  *(start - length) = '\0';
  return start;
}

static bool cut_end(char *text, const char *end) {
  size_t length = strlen(text);
  if (length < strlen(end) || !after(text + length - strlen(end), end)) return false;
  text[length - strlen(end)] = '\0';
  return true;
}

static void set_name(json_object *record, const char *member, char *text) {
  if (text && *text) record_set_string(record, member, escape_undo(text));
}

static void set_decimal(json_object *record, const char *member, const char *digits) {
  if (digits) record_set_number(record, member, strtoll(digits, NULL, 10));
}

static void set_address(json_object *record, const char *member, const char *digits) {
  char *address = formatted("0x%.*s", (int)strspn(digits, HEX_DIGITS), digits);
  record_set_string(record, member, address);
  free(address);
}

/* ---- The first line ---- */

/* The number that comes just before `words`, or -1. */
static int64_t number_before(const char *message, const char *words) {
  const char *end = strstr(message, words), *start = end;
  while (start && start > message && isdigit(start[-1])) start--;
  return start == end ? -1 : strtoll(start, NULL, 10);
}

static void read_object(json_object *report, const char *message, const char *address) {
  const char *freed = strstr(message, "a freed object of ");
  const char *words = freed ? freed : strstr(message, "a live object of ");
  if (!words) return;
  char *rest;
  int64_t size = strtoll(strstr(words, " of ") + strlen(" of "), &rest, 10);
  const char *start = after(rest, " bytes at 0x");
  int64_t offset = number_before(message, " bytes into ");
  int64_t before = number_before(message, " bytes before ");
  int64_t past = number_before(message, " bytes past the end ");
  if (offset < 0) offset = before > 0 ? -before : 0;
  if (past >= 0 && __builtin_add_overflow(size, past, &offset)) return;

  json_object *object = record_set(report, "object", record_new());
  if (start || address) set_address(object, "address", start ? start : address);
  record_set_number(object, "size", size);
  record_set_number(object, "offset", offset);
  record_set_string(object, "state", freed ? "freed" : "live");
}

/* The members that the runtime's JSON has beside the message. */
static void read_message(json_object *report, const char *message) {
  if (after(message, "read ")) record_set_string(report, "access", "read");
  if (after(message, "write ")) record_set_string(report, "access", "write");
  const char *address = strstr(message, "0x");
  if (address) set_address(report, "address", address += strlen("0x"));
  read_object(report, message, address);
}

json_object *text_read_first(const char *line) {
  const char *kind = after(line, "oscar: ");
  for (size_t i = 0; kind && i < sizeof kinds / sizeof *kinds; i++) {
    const char *rest = after(kind, kinds[i]);
    if (!rest || !(rest = after(rest, ": ")) || !*rest) continue;
    json_object *report = record_new();
    record_set_number(report, "version", 1);
    record_set_string(report, "kind", kinds[i]);
    char *message = formatted("%s", rest);
    set_name(report, "message", message);
    read_message(report, message);
    free(message);
    return report;
  }
  return NULL;
}

/* ---- The lines after it ---- */

/* "MODULE+0xOFFSET [build-id=ID]" or "0xADDRESS". */
static bool read_place(json_object *frame, const char *place) {
  char *text = formatted("%s", place);
  const char *build_id = cut_digits(text, " build-id=", HEX_DIGITS);
  const char *offset = cut_digits(text, "+0x", HEX_DIGITS);
  const char *address = offset || build_id ? NULL : cut_digits(text, "0x", HEX_DIGITS);
  bool valid = offset ? *text : address && !*text;
  if (valid) {
    set_name(frame, "module", text);
    set_address(frame, offset ? "offset" : "address", offset ? offset : address);
    record_set_string(frame, "build_id", build_id);
  }
  free(text);
  return valid;
}

/* "FUNCTION", "FUNCTION at FILE:LINE" or "?? at FILE:LINE" */
static void read_source(json_object *frame, char *text) {
  char *file = cut(text, " at ");
  if (strcmp(text, "??") != 0) set_name(frame, "function", text);
  if (!file) return;
  const char *line = cut_digits(file, ":", DIGITS);
  set_name(frame, "file", file);
  set_decimal(frame, "line", line);
}

/* "PLACE", "SOURCE (PLACE)" or "SOURCE (inlined)" */
static bool read_frame(json_object *frame, char *text) {
  if (!cut_end(text, ")")) return read_place(frame, text);
  char *place = NULL;
  for (char *at = text; (at = strstr(at, " (")); at++) place = at;
  if (!place) return false;
  place = cut(place, " (");
  bool inlined = !strcmp(place, "inlined");
  if (!inlined && !read_place(frame, place)) return false;
  read_source(frame, text);
  if (inlined) record_set(frame, "inlined", json_object_new_boolean(true));
  return true;
}

static bool add_frame(json_object *report, char *text) {
  size_t count = record_count(report, "stacks");
  char *rest = after(text, "#");
  if (!count || !rest || !(rest = after(rest + strspn(rest, DIGITS), " "))) return false;
  json_object *frame = record_new();
  bool valid = read_frame(frame, rest);
  if (valid) {
    record_append(record_item(report, "stacks", count - 1), "frames", json_object_get(frame));
  }
  json_object_put(frame);
  return valid;
}

/* "EVENT by thread N:" or "EVENT by an unknown thread:" */
static bool add_stack(json_object *report, char *text) {
  if (!cut_end(text, ":")) return false;
  const char *thread = cut_digits(text, " by thread ", DIGITS);
  if (!thread && !cut_end(text, " by an unknown thread")) return false;
  if (!*text || text[strspn(text, "abcdefghijklmnopqrstuvwxyz")]) return false;
  json_object *stack = record_append(report, "stacks", record_new());
  set_name(stack, "event", text);
  set_decimal(stack, "thread", thread);
  record_set(stack, "frames", json_object_new_array());
  return true;
}

/* "bytes at offset N: XX XX" */
static bool add_bytes(json_object *report, char *text) {
  char *offset = after(text, "bytes at offset ");
  char *bytes = offset ? after(offset + strspn(offset, DIGITS), ": ") : NULL;
  if (!bytes || !*bytes || bytes[strspn(bytes, HEX_DIGITS " ")]) return false;
  char *end = bytes;
  for (const char *at = bytes; *at; at++) {
    if (*at != ' ') *end++ = *at;
  }
  *end = '\0';
  json_object *record = record_set(report, "bytes", record_new());
  set_decimal(record, "offset", offset);
  record_set_string(record, "hex", bytes);
  return true;
}

static bool add_suppression(json_object *report, char *text) {
  char *rule = after(text, "to suppress: ");
  set_name(report, "suppression", rule);
  return rule != NULL;
}

static bool add_note(json_object *report, char *text) {
  record_append(report, "notes", json_object_new_string(escape_undo(text)));
  return true;
}

/* "KIND ... in process PID (PROGRAM)[, bug ID]". The site is worked out from the stacks. */
static void read_summary(json_object *report, char *text) {
  const char *id = cut_digits(text, ", bug ", HEX_DIGITS);
  char *process = cut(text, " in process ");
  set_decimal(report, "pid", process);
  if (process && cut_end(process, ")")) set_name(report, "program", cut(process, " ("));
  record_set_string(report, "bug_id", id);
}

enum text_line text_read_next(json_object *report, const char *line) {
  static bool (*const readers[])(json_object *, char *) = {add_frame, add_stack, add_bytes,
                                                           add_suppression, add_note};
  const char *summary = after(line, "oscar: summary: ");
  if (summary) {
    char *text = formatted("%s", summary);
    read_summary(report, text);
    free(text);
    return TEXT_SUMMARY;
  }
  /* Some loggers drop the indentation, and then only a note can't be told from a foreign line. */
  const char *detail = line + strspn(line, " ");
  bool indented = after(line, "  ") && *detail, known = false;
  for (size_t i = 0; !known && i < sizeof readers / sizeof *readers - !indented; i++) {
    char *text = formatted("%s", detail);
    known = readers[i](report, text);
    free(text);
  }
  return known ? TEXT_DETAIL : TEXT_FOREIGN;
}

#include "cli/reports/record.h"

#include <string.h>

#include "cli/message.h"
#include "cli/reports/escape.h"

json_object *record_new(void) {
  json_object *record = json_object_new_object();
  if (!record) FAIL("out of memory");
  return record;
}

json_object *record_member(const json_object *record, const char *name, json_type type) {
  json_object *member = json_object_object_get(record, name);
  return json_object_is_type(member, type) ? member : NULL;
}

const char *record_string(const json_object *record, const char *name) {
  const char *string = json_object_get_string(record_member(record, name, json_type_string));
  return string && *string ? string : NULL;
}

int64_t record_number(const json_object *record, const char *name) {
  int64_t number = json_object_get_int64(record_member(record, name, json_type_int));
  return number > 0 ? number : 0;
}

bool record_flag(const json_object *record, const char *name) {
  return json_object_get_boolean(record_member(record, name, json_type_boolean));
}

size_t record_count(const json_object *record, const char *name) {
  json_object *array = record_member(record, name, json_type_array);
  return array ? json_object_array_length(array) : 0;
}

json_object *record_item(const json_object *record, const char *name, size_t index) {
  json_object *array = record_member(record, name, json_type_array);
  return array ? json_object_array_get_idx(array, index) : NULL;
}

json_object *record_set(json_object *record, const char *name, json_object *value) {
  if (!value || json_object_object_add(record, name, value) != 0) FAIL("out of memory");
  return value;
}

json_object *record_append(json_object *record, const char *name, json_object *value) {
  json_object *array = record_member(record, name, json_type_array);
  if (!array) array = record_set(record, name, json_object_new_array());
  if (!value || json_object_array_add(array, value) != 0) FAIL("out of memory");
  return value;
}

void record_set_string(json_object *record, const char *name, const char *string) {
  if (string) record_set(record, name, json_object_new_string(string));
}

void record_set_number(json_object *record, const char *name, int64_t number) {
  record_set(record, name, json_object_new_int64(number));
}

static bool is_well_formed(const json_object *report) {
  for (size_t i = 0; i < record_count(report, "stacks"); i++) {
    const json_object *stack = record_item(report, "stacks", i);
    if (!record_string(stack, "event")) return false;
    for (size_t j = 0; j < record_count(stack, "frames"); j++) {
      const json_object *frame = record_item(stack, "frames", j);
      bool placed = record_string(frame, "module") && record_string(frame, "offset");
      if (!placed && !record_string(frame, "address") && !record_flag(frame, "inlined")) {
        return false;
      }
    }
  }
  return record_string(report, "kind") && record_string(report, "message");
}

json_object *record_parse(const char *line) {
  json_tokener *parser = json_tokener_new();
  if (!parser) FAIL("out of memory");
  json_tokener_set_flags(parser, JSON_TOKENER_STRICT);
  json_object *report = json_tokener_parse_ex(parser, line, -1);
  json_tokener_free(parser);
  if (is_well_formed(report)) return report;
  json_object_put(report);
  return NULL;
}

void record_print(FILE *out, json_object *record) {
  const char *line = json_object_to_json_string_ext(record, JSON_C_TO_STRING_NOSLASHESCAPE);
  if (!line) FAIL("out of memory");
  escape_json(out, line);
}

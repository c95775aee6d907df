/* Owns a report in memory, whatever form it came in: a JSON object with the members that
 * docs/reports.md lists. Logs hold anything, so a member of the wrong type reads as absent. */
#ifndef OSCAR_CLI_REPORTS_RECORD_H
#define OSCAR_CLI_REPORTS_RECORD_H

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* How every report in JSON begins. */
#define RECORD_OPENING "{\"version\":1,\"kind\":\""

json_object *record_new(void);

/* `record` may be NULL in these, which give NULL, NULL, 0 and false for an absent member. */
json_object *record_member(const json_object *record, const char *name, json_type type);
const char *record_string(const json_object *record, const char *name);
int64_t record_number(const json_object *record, const char *name);
bool record_flag(const json_object *record, const char *name);

/* The length of the array `name`, and one of its items or NULL. */
size_t record_count(const json_object *record, const char *name);
json_object *record_item(const json_object *record, const char *name, size_t index);

/* These take over `value`, and return it. record_append creates the array if need be. */
json_object *record_set(json_object *record, const char *name, json_object *value);
json_object *record_append(json_object *record, const char *name, json_object *value);

/* Does nothing if `string` is NULL. */
void record_set_string(json_object *record, const char *name, const char *string);
void record_set_number(json_object *record, const char *name, int64_t number);

/* Returns NULL unless the whole of `line` is a report. */
json_object *record_parse(const char *line);

/* Writes one line of valid UTF-8 without control characters, and no line end. */
void record_print(FILE *out, json_object *record);

#endif

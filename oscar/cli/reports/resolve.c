#include "cli/reports/resolve.h"

#include <string.h>

#include "cli/message.h"
#include "cli/reports/escape.h"
#include "cli/reports/module.h"
#include "cli/reports/site.h"
#include "cli/reports/source.h"

#define NO_SYMBOLS "no symbols for "

struct lookup {
  json_object *stack, *raw_frame;
};

/* Moves the array to a new record, for the caller to release, and leaves an empty one. */
static json_object *take_array(json_object *record, const char *name) {
  json_object *holder = record_new();
  json_object *array = record_member(record, name, json_type_array);
  if (array) {
    record_set(holder, name, json_object_get(array));
    record_set(record, name, json_object_new_array());
  }
  return holder;
}

static void add_note(json_object *report, const char *note) {
  for (size_t i = 0; i < record_count(report, "notes"); i++) {
    if (!strcmp(json_object_get_string(record_item(report, "notes", i)), note)) return;
  }
  record_append(report, "notes", json_object_new_string(note));
}

/* What an earlier pass could not find, this one may. */
static void drop_own_notes(json_object *report) {
  json_object *old = take_array(report, "notes");
  for (size_t i = 0; i < record_count(old, "notes"); i++) {
    json_object *note = record_item(old, "notes", i);
    if (json_object_is_type(note, json_type_string) &&
        strncmp(json_object_get_string(note), NO_SYMBOLS, strlen(NO_SYMBOLS)) != 0) {
      record_append(report, "notes", json_object_get(note));
    }
  }
  json_object_put(old);
}

static void add_frame(const struct source *source, void *context) {
  const struct lookup *lookup = context;
  json_object *frame = NULL;
  if (json_object_deep_copy(lookup->raw_frame, &frame, NULL) != 0) FAIL("out of memory");
  record_append(lookup->stack, "frames", frame);
  record_set_string(frame, "function", source->function);
  record_set_string(frame, "file", source->file);
  if (source->file) record_set_number(frame, "line", source->line);
  if (source->inlined) record_set(frame, "inlined", json_object_new_boolean(true));
  record_set_string(frame, SITE_KEY, source->key);
}

static Dwfl_Module *module_of(json_object *report, const json_object *frame) {
  const char *path = record_string(frame, "module"), *problem;
  /* The vDSO is no file. */
  if (!path || !strncmp(path, "linux-vdso", strlen("linux-vdso"))) return NULL;
  const char *build_id = record_string(frame, "build_id");
  int64_t pid = record_number(report, "pid");
  Dwfl_Module *module = module_open(path, build_id, pid, &problem);
  if (!module && build_id) {
    char *bytes = escape_undo_latin1(formatted("%s", path));
    module = module_open(bytes, build_id, pid, &(const char *){0});
    free(bytes);
  }
  if (module) return module;
  char *note = formatted(NO_SYMBOLS "%s: %s", path, problem);
  add_note(report, note);
  free(note);
  return NULL;
}

static void resolve_stack(json_object *report, json_object *stack) {
  json_object *old = take_array(stack, "frames");
  bool holds_inlined = false;
  for (size_t i = 0; i < record_count(old, "frames"); i++) {
    json_object *frame = record_item(old, "frames", i);
    json_object_object_del(frame, SITE_KEY);
    bool inlined = record_flag(frame, "inlined");
    const char *offset = record_string(frame, "offset");
    bool finished = inlined || holds_inlined || record_string(frame, "file") || !offset;
    Dwfl_Module *module = finished ? NULL : module_of(report, frame);
    if (module) {
      source_look_up(module, strtoull(offset, NULL, 16), add_frame, &(struct lookup){stack, frame});
    } else {
      record_append(stack, "frames", json_object_get(frame));
    }
    holds_inlined = inlined;
  }
  json_object_put(old);
}

void resolve_report(json_object *report) {
  drop_own_notes(report);
  for (size_t i = 0; i < record_count(report, "stacks"); i++) {
    resolve_stack(report, record_item(report, "stacks", i));
  }
  site_identify(report);
}

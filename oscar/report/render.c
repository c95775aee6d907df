#include "report/render.h"

#include <string.h>

#include "base/os.h"
#include "report/module.h"
#include "report/output.h"

/* Frames are left out once less than this is free, so that the rest always fits. */
enum { BUFFER_BYTES = 64 * KIB, RESERVE = 24 * KIB, NOTES_MAX = 4 };

static char buffer[BUFFER_BYTES];
static size_t length;
static bool json;

static void put_bytes(const char *bytes, size_t count) {
  count = min_size(count, sizeof buffer - length);
  memcpy(buffer + length, bytes, count);
  length += count;
}

static void put(const char *string) {
  put_bytes(string, strlen(string));
}

static void put_either(const char *in_text, const char *in_json) {
  put(json ? in_json : in_text);
}

static void put_formatted(void (*format)(struct text *, uint64_t), uint64_t number) {
  static struct text text;
  text.length = 0;
  format(&text, number);
  put(text.bytes);
}

static void put_number(uint64_t number) {
  put_formatted(text_add_number, number);
}

static void put_address(uintptr_t address) {
  put_formatted(text_add_address, address);
}

static void put_hex(const uint8_t *bytes, size_t count, const char *before_each) {
  for (size_t i = 0; i < count; i++) {
    put(before_each);
    put_bytes(&"0123456789abcdef"[bytes[i] / 16], 1);
    put_bytes(&"0123456789abcdef"[bytes[i] % 16], 1);
  }
}

/* The length of the well-formed UTF-8 character that starts here, if it is no control; or 0. */
static size_t printable_length(const uint8_t *bytes) {
  static const uint32_t lowest[] = {0, ' ', 0xa0, 0x800, 0x10000};
  size_t count = *bytes < 0x80 ? 1 : (size_t)__builtin_clz(~((unsigned)*bytes << 24));
  if (count > 4 || (*bytes >= 0x80 && count == 1)) return 0;
  uint32_t code = count == 1 ? *bytes : *bytes & (0x7fU >> count);
  for (size_t i = 1; i < count; i++) {
    if (bytes[i] >> 6 != 2) return 0;
    code = code << 6 | (bytes[i] & 0x3f);
  }
  bool valid = code >= lowest[count] && code != 0x7f && code >> 11 != 0x1b && code <= 0x10ffff;
  return valid ? count : 0;
}

static void put_name(const char *name) {
  while (*name) {
    size_t count = printable_length((const uint8_t *)name);
    if (!count || *name == '\\' || (json && *name == '"')) {
      put_hex((const uint8_t *)name++, 1, json ? "\\u00" : "\\x");
    } else {
      put_bytes(name, count);
      name += count;
    }
  }
}

/* ---- Stacks ---- */

static void put_place(const struct module *module, uintptr_t offset) {
  if (module) {
    put_either("", "\"module\":\"");
    put_name(module_path(module));
  }
  put(module ? (json ? "\",\"offset\":\"" : "+") : (json ? "\"address\":\"" : ""));
  put_address(offset);
}

static void put_frame(size_t index, const struct module *module, uintptr_t offset) {
  if (length > sizeof buffer - RESERVE) return;
  put_either("    #", index ? ",{" : "{");
  if (!json) put_number(index);
  put_either(" ", "");
  put_place(module, offset);
  if (module && module->build_id_bytes) {
    put_either(" build-id=", "\",\"build_id\":\"");
    put_hex(module->build_id, module->build_id_bytes, "");
  }
  put_either("\n", "\"}");
}

/* Makes `*address` an offset, if there is a module. */
static const struct module *locate(uintptr_t *address) {
  static struct module module;
  if (!module_describe(*address, &module)) return NULL;
  *address -= module.bias;
  return &module;
}

static void begin_stack(const char *event, int thread) {
  put_either("  ", buffer[length - 1] == '[' ? "{\"event\":\"" : ",{\"event\":\"");
  put(event);
  put_either(thread ? " by thread " : " by an unknown thread", thread ? "\",\"thread\":" : "\"");
  if (thread) put_number((uint64_t)thread);
  put_either(":\n", ",\"frames\":[");
}

static void put_stacks(const struct finding *finding) {
  put_either("", ",\"stacks\":[");
  if (finding->event) begin_stack(finding->event, finding->thread);
  for (size_t i = 0; i < finding->stack.count; i++) {
    uintptr_t address = finding->stack.frames[i];
    const struct module *module = locate(&address);
    put_frame(i, module, address);
  }
  if (finding->event) put_either("", "]}");
  for (int event = EVENT_COUNT; event--;) {
    if (!finding->past.traces[event]) continue;
    const struct trace *trace = history_trace(finding->past.traces[event]);
    begin_stack(event == EVENT_FREED ? "freed" : "allocated", trace->thread);
    for (size_t i = 0; i < trace->count; i++) {
      put_frame(i, module_numbered(trace->frames[i].module), trace->frames[i].offset);
    }
    put_either("", "]}");
  }
  put_either("", "]");
}

/* ---- The rest ---- */

static size_t gather_notes(const struct finding *finding, const char *notes[NOTES_MAX]) {
  size_t count = 0;
  struct object object = finding->object;
  const trace_id *traces = finding->past.traces;
  bool freed = object.state == OBJECT_FREED || object.state == OBJECT_FORGOTTEN;
  if (object.state && oscar_options.history == HISTORY_OFF) {
    notes[count++] = "no history is recorded, as history=off";
  } else if (object.state && object.state != OBJECT_FORGOTTEN && !object.shadowed) {
    notes[count++] = "no history is recorded for an object without a shadow";
  } else if (object.state) {
    if (freed && !traces[EVENT_FREED]) notes[count++] = "the history of the free has been dropped";
    if (!traces[EVENT_ALLOCATED]) notes[count++] = "the history of the allocation has been dropped";
  }
  if (finding->survived) {
    notes[count++] = "the process goes on, and this site will not be reported again";
  } else if (oscar_options.on_error == ON_ERROR_CONTINUE && freed && finding->access) {
    notes[count++] = "the process can't go on, as the object's bytes are no longer held";
  }
  return count;
}

static void put_details(const struct finding *finding) {
  const char *notes[NOTES_MAX];
  size_t count = gather_notes(finding, notes);
  put_either("", ",\"notes\":[");
  for (size_t i = 0; i < count; i++) {
    put_either("  ", i ? ",\"" : "\"");
    put(notes[i]);
    put_either("\n", "\"");
  }
  put_either("", "]");
  const struct object_past *past = &finding->past;
  if (past->byte_count) {
    put_either("  bytes at offset ", ",\"bytes\":{\"offset\":");
    put_number(past->byte_offset);
    put_either(":", ",\"hex\":\"");
    put_hex(past->bytes, past->byte_count, json ? "" : " ");
    put_either("\n", "\"}");
  }
  if (finding->suppression.length) {
    put_either("  to suppress: ", ",\"suppression\":\"");
    put_name(finding->suppression.bytes);
    put_either("\n", "\"");
  }
}

static void put_json_facts(const struct finding *finding) {
  struct object object = finding->object;
  put("\",\"pid\":");
  put_number((uint64_t)os_pid);
  put(",\"program\":\"");
  put_name(output_program());
  if (finding->access) {
    put(finding->access == ACCESS_WRITE ? "\",\"access\":\"write" : "\",\"access\":\"read");
  }
  if (finding->address) {
    put("\",\"address\":\"");
    put_address(finding->address);
  }
  put("\"");
  if (object.state != OBJECT_LIVE && object.state != OBJECT_FREED) return;
  put(",\"object\":{\"address\":\"");
  put_address(object.start);
  put("\",\"size\":");
  put_number(object.size);
  bool before = finding->address < object.start;
  put(before ? ",\"offset\":-" : ",\"offset\":");
  put_number(before ? object.start - finding->address : finding->address - object.start);
  put(object.state == OBJECT_LIVE ? ",\"state\":\"live\"}" : ",\"state\":\"freed\"}");
}

static void put_summary(const struct finding *finding) {
  put("oscar: summary: ");
  put(finding->kind);
  if (finding->stack.count) {
    uintptr_t address = finding->stack.frames[0];
    const struct module *module = locate(&address);
    put(" at ");
    put_place(module, address);
  }
  put(" in process ");
  put_number((uint64_t)os_pid);
  put(" (");
  put_name(output_program());
  put(")");
}

struct slice render(const struct finding *finding, enum report_form form) {
  json = form == REPORT_JSON;
  length = 0;
  put_either("oscar: ", "{\"version\":1,\"kind\":\"");
  put(finding->kind);
  put_either(": ", "\",\"message\":\"");
  put_name(finding->message.bytes);
  put_either("\n", "");
  if (json) put_json_facts(finding);
  put_stacks(finding);
  put_details(finding);
  if (!json) put_summary(finding);
  put_either("\n", "}\n");
  return (struct slice){buffer, length};
}

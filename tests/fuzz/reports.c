/* The readers and writers of reports, and the look-up of any offset in a real module. */
#include "cli/reports/log.h"
#include "cli/reports/module.h"
#include "cli/reports/text_reader.h"
#include "cli/reports/text_writer.h"
#include "fuzz.h"

struct bytes {
  char *at;
  size_t length;
};

Dwfl_Module *__real_module_open(const char *path, const char *build_id, int64_t pid,
                                const char **problem);

/* The only file that an input can reach is this program, whose build id run.sh sets. */
Dwfl_Module *__wrap_module_open(const char *path, const char *build_id, int64_t pid,
                                const char **problem) {
  (void)build_id, (void)pid;
  *problem = "it is not the fuzz target";
  if (strcmp(path, "/self") != 0) return NULL;
  return __real_module_open("/proc/self/exe", "0123456789abcdef", 0, problem);
}

static FILE *sink;

static void keep(const char *bytes, size_t length) {
  REQUIRE(fwrite(bytes, 1, length, sink) == length);
}

static struct bytes filter(struct bytes log, enum log_form form) {
  struct bytes result;
  FILE *input = fmemopen(log.at, log.length, "r");
  sink = open_memstream(&result.at, &result.length);
  REQUIRE(input && sink);
  REQUIRE(log_filter(input, &(struct log_output){form, false, keep}));
  REQUIRE(fclose(input) == 0 && fclose(sink) == 0);
  return result;
}

static bool same(struct bytes a, struct bytes b) {
  return a.length == b.length && !memcmp(a.at, b.at, a.length);
}

static bool has(struct bytes log, const char *text) {
  return memmem(log.at, log.length, text, strlen(text)) != NULL;
}

static void require_member(json_object *a, json_object *b, const char *name) {
  REQUIRE(record_string(b, name) && !strcmp(record_string(a, name), record_string(b, name)));
}

/* Takes the input's first parts, between bars, as names, which text must carry whatever they hold.
 */
static void carry_names(struct bytes input) {
  char *copy = strndup(input.at, input.length), *rest = copy;
  json_object *report = record_parse(RECORD_OPENING
                                     "double-free\",\"message\":\"m\",\"pid\":1,\"stacks\":[{"
                                     "\"event\":\"called\",\"frames\":[{\"address\":\"0x1\"}]}]}");
  json_object *frame = record_item(record_item(report, "stacks", 0), "frames", 0);
  record_set_string(frame, "offset", "0x1");
  const char *const members[] = {"function", "file", "module", "program"};
  for (int i = 0; i < 4; i++) {
    const char *name = strsep(&rest, "|");
    record_set_string(i < 3 ? frame : report, members[i], name && *name ? name : "a");
  }
  struct bytes text;
  FILE *out = open_memstream(&text.at, &text.length);
  REQUIRE(out);
  record_set(report, "site", json_object_get(frame));
  text_write_report(out, report, (struct text_style){"", "\n", false});
  REQUIRE(fclose(out) == 0);

  rest = text.at;
  json_object *read = text_read_first(strsep(&rest, "\n"));
  while (*rest) REQUIRE(text_read_next(read, strsep(&rest, "\n")) != TEXT_FOREIGN);
  json_object *read_frame = record_item(record_item(read, "stacks", 0), "frames", 0);
  for (int i = 0; i < 4; i++)
    require_member(i < 3 ? frame : report, i < 3 ? read_frame : read, members[i]);
  json_object_put(read);
  json_object_put(report);
  free(text.at);
  free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size) return 0;
  struct bytes log = {(char *)data, size};
  carry_names(log);
  for (enum log_form form = LOG_SAME_FORM; form <= LOG_JSON; form++) {
    struct bytes once = filter(log, form);
    REQUIRE(has(log, "oscar: ") || has(log, RECORD_OPENING) || same(once, log));
    REQUIRE(has(log, "\033") || !has(once, "\033"));
    free(once.at);
  }
  /* Whatever the names in a report, a second pass changes nothing. */
  char *line = strndup(log.at, size);
  REQUIRE(line);
  json_object *report = strchr(line, '\n') ? NULL : record_parse(line);
  if (report && !strncmp(line, RECORD_OPENING, strlen(RECORD_OPENING))) {
    struct bytes once = filter((struct bytes){line, strlen(line)}, LOG_JSON);
    struct bytes twice = filter(once, LOG_JSON);
    REQUIRE(same(once, twice));
    free(once.at);
    free(twice.at);
  }
  json_object_put(report);
  free(line);
  return 0;
}

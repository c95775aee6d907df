#include "cli/collection.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/reports/escape.h"
#include "cli/reports/resolve.h"
#include "cli/reports/text_writer.h"

static char *folder, *path;
static FILE *file;
static pid_t owner;

static void remove_file(void) {
  if (owner != getpid()) return;
  owner = 0;
  if ((file && unlink(path) != 0) || rmdir(folder) != 0) say("can't remove '%s': %m", folder);
}

const char *collection_create(void) {
  /* TMPDIR is often private, and then a process that changes user could not report. */
  const char *parent = getenv("TMPDIR");
  if (!parent || *parent != '/' || access(P_tmpdir, W_OK) == 0) parent = P_tmpdir;
  folder = formatted("%s/oscar-XXXXXX", parent);
  if (!mkdtemp(folder)) FAIL("can't make a folder for reports in '%s': %m", parent);
  owner = getpid();
  uint64_t secret[2];
  if (atexit(remove_file) != 0 || getentropy(secret, sizeof secret) != 0) {
    FAIL("can't make a file for reports: %m");
  }
  path = formatted("%s/%016" PRIx64 "%016" PRIx64, folder, secret[0], secret[1]);
  int descriptor = open(path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
  if (descriptor < 0 || !(file = fdopen(descriptor, "r")) || fchmod(descriptor, 0622) != 0 ||
      chmod(folder, 0711) != 0) {
    FAIL("can't create '%s': %m", path);
  }
  return path;
}

/* A line that was cut short still shows that some process reported. */
static void count_report(json_object *bugs, const char *line) {
  json_object *report = record_parse(line);
  if (!report) report = record_parse(RECORD_OPENING "unreadable-report\",\"message\":\"?\"}");
  resolve_report(report);
  const char *id = record_string(report, "bug_id");
  json_object *bug = record_member(bugs, id, json_type_object);
  if (!bug) {
    bug = record_set(bugs, id, record_new());
    const char *const kept[] = {"bug_id", "kind", "site", "program"};
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) {
      json_object *member = json_object_object_get(report, kept[i]);
      if (member) record_set(bug, kept[i], json_object_get(member));
    }
  }
  record_set_number(bug, "count", record_number(bug, "count") + 1);
  json_object_put(report);
}

static int commonest_first(const void *left, const void *right) {
  const json_object *a = *(json_object *const *)left, *b = *(json_object *const *)right;
  int64_t more = record_number(b, "count") - record_number(a, "count");
  if (more) return more > 0 ? 1 : -1;
  return strcmp(record_string(a, "bug_id"), record_string(b, "bug_id"));
}

static void print_text(FILE *out, const json_object *summary) {
  int64_t reports = record_number(summary, "reports");
  size_t bugs = record_count(summary, "bugs");
  fprintf(out, "oscar: %" PRId64 " report%s of %zu bug%s\n", reports, reports == 1 ? "" : "s", bugs,
          bugs == 1 ? "" : "s");
  for (size_t i = 0; i < bugs; i++) {
    const json_object *bug = record_item(summary, "bugs", i);
    fputs("  bug ", out);
    escape_text(out, record_string(bug, "bug_id"), NULL);
    fprintf(out, ": %" PRId64 " x ", record_number(bug, "count"));
    text_write_headline(out, bug, text_wants_colour(STDERR_FILENO));
    if (record_string(bug, "program")) {
      fputs(" (", out);
      escape_text(out, record_string(bug, "program"), NULL);
      fputc(')', out);
    }
    fputc('\n', out);
  }
}

static void print_summary(json_object *bugs, size_t reports, bool as_json) {
  json_object *summary = record_new();
  record_set_number(summary, "version", 1);
  record_set_number(summary, "reports", (int64_t)reports);
  json_object_iter bug;
  json_object_object_foreachC(bugs, bug) record_append(summary, "bugs", json_object_get(bug.val));
  json_object_array_sort(record_member(summary, "bugs", json_type_array), commonest_first);
  /* Written at once. If it can't be, the exit status still tells. */
  static char buffer[1 << 16];
  setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
  if (as_json) {
    record_print(stderr, summary);
    fputc('\n', stderr);
  } else {
    print_text(stderr, summary);
  }
  fflush(stderr);
  json_object_put(summary);
}

static void pass_on(const char *outer, const char *line, size_t length) {
  int descriptor = open(outer, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
  if (descriptor < 0 || write(descriptor, line, length) != (ssize_t)length) {
    say("can't append to '%s': %m", outer);
  }
  if (descriptor >= 0 && close(descriptor) != 0) say("can't close '%s': %m", outer);
}

size_t collection_finish(const char *outer, bool as_json) {
  /* If the program has removed the file, reports may have been lost. */
  bool intact = access(path, F_OK) == 0;
  if (intact) remove_file();
  json_object *bugs = record_new();
  char *line = NULL;
  size_t capacity = 0, reports = 0;
  for (ssize_t length; (length = getline(&line, &capacity, file)) > 0; reports++) {
    if (*outer) pass_on(outer, line, length);
    count_report(bugs, line);
  }
  if (!feof(file)) FAIL("can't read '%s': %m", path);
  if (!intact && !reports) FAIL("can't tell whether any process reported: '%s' is gone", path);
  if (reports) print_summary(bugs, reports, as_json);
  free(line);
  json_object_put(bugs);
  return reports;
}

#include "cli/symbolize.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "cli/flags.h"
#include "cli/message.h"
#include "cli/reports/log.h"
#include "cli/reports/module.h"
#include "cli/reports/text_writer.h"

enum { JSON = FLAG_LONG_ONLY, TEXT, COLOR, DEBUG_DIR };

static const struct flag flags[] = {
    {JSON, "json", NULL, "write every report as one line of JSON"},
    {TEXT, "text", NULL, "write every report as text"},
    {COLOR, "color", "WHEN", "always, never, or auto: on a terminal, unless NO_COLOR is set"},
    {DEBUG_DIR, "debug-dir", "FOLDER", "also look here for debug information; may be repeated"},
    {'h', "help", NULL, "show this text"},
    {0},
};

static _Noreturn void help(void) {
  puts(
      "Usage: oscar symbolize [FLAG...] [FILE...]\n"
      "Copies logs, or stdin, to stdout, and adds functions, files, lines and bug ids to the\n"
      "reports in them.\n\n"
      "Flags:");
  flags_help(flags);
  finish_output();
}

/* Stdout may be a dying program's stderr: shared with other writers, and perhaps non-blocking. */
static void write_out(const char *bytes, size_t length) {
  while (length) {
    ssize_t written = write(STDOUT_FILENO, bytes, length);
    if (written >= 0) {
      bytes += written;
      length -= written;
    } else if (errno != EAGAIN || poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, -1) < 0) {
      FAIL("can't write to stdout: %m");
    }
  }
}

static bool wants_colour(const char *when) {
  if (!strcasecmp(when, "auto")) return text_wants_colour(STDOUT_FILENO);
  if (!strcasecmp(when, "always")) return true;
  if (!strcasecmp(when, "never")) return false;
  FAIL("bad value '%s' for --color; valid values are auto|always|never", when);
}

static bool filter_file(const char *path, const struct log_output *output) {
  FILE *input = strcmp(path, "-") ? fopen(path, "re") : stdin;
  bool done = input && log_filter(input, output);
  if (!done) say("can't read '%s': %m", path);
  if (input && input != stdin && fclose(input) != 0) FAIL("can't close '%s': %m", path);
  return done;
}

void symbolize_main(int argc, char **argv) {
  struct log_output output = {.colour = wants_colour("auto"), .write = write_out};
  for (const struct flag *flag; (flag = flags_next(flags, argc, argv, true));) {
    switch (flag->key) {
      case JSON:
      case TEXT:
        output.form = flag->key == JSON ? LOG_JSON : LOG_TEXT;
        break;
      case COLOR:
        output.colour = wants_colour(optarg);
        break;
      case DEBUG_DIR:
        module_search_in(optarg);
        break;
      default:
        help();
    }
  }
  bool done = optind < argc || filter_file("-", &output);
  for (int i = optind; i < argc; i++) done = filter_file(argv[i], &output) && done;
  exit(done ? EXIT_SUCCESS : EXIT_OSCAR_FAILED);
}

#include "cli/status.h"

#include <errno.h>
#include <getopt.h>
#include <string.h>
#include <time.h>

#include "cli/message.h"
#include "cli/status/output.h"
#include "cli/status/selection.h"

#define SECONDS_MIN 0.01
#define SECONDS_MAX 86400.0

struct request {
  struct selection selection;
  const char *metrics;
  double seconds;
  bool repeat;
};

static _Noreturn void help(void) {
  puts(
      "Usage: oscar status [FLAG...] [PID...]\n"
      "Shows whether running processes are on Oscar, how well they are protected, their\n"
      "real memory, and what each mode would cost them. It only reads their memory, which\n"
      "takes the right to debug them.\n\n"
      "Flags:\n"
      "      --tree                include their descendants\n"
      "      --unit UNIT           include every process of this systemd unit or cgroup\n"
      "      --metrics FILE        write Prometheus metrics to FILE instead, or - for stdout\n"
      "      --interval SECONDS    the time between the two readings (default 1)\n"
      "      --every SECONDS       keep reading at this interval\n"
      "  -h, --help                show this text\n\n"
      "The exit status is 0 if Oscar protects them all, 1 if it does not, and 125 if one\n"
      "can't be read.");
  finish_output();
}

static double seconds_in(const char *word) {
  char *end;
  double seconds = strtod(word, &end);
  end += *end == 's';
  if (end[strspn(end, " \t\r\n")] || !(seconds >= SECONDS_MIN && seconds <= SECONDS_MAX)) {
    FAIL("bad time '%s'; give %g to %g seconds", word, SECONDS_MIN, SECONDS_MAX);
  }
  return seconds;
}

static const char *nonempty(const char *flag) {
  if (!*optarg) FAIL("the flag '%s' needs a value", flag);
  return optarg;
}

static struct request read_arguments(int argc, char **argv) {
  enum { ARGUMENT = 1 };
  static const struct option flags[] = {{"tree", no_argument, NULL, 't'},
                                        {"unit", required_argument, NULL, 'u'},
                                        {"metrics", required_argument, NULL, 'm'},
                                        {"interval", required_argument, NULL, 'i'},
                                        {"every", required_argument, NULL, 'e'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  struct request request = {.seconds = 1};
  for (;;) {
    const char *word = argv[optind];
    int key = getopt_long(argc, argv, "-:h", flags, NULL);
    if (key == -1) break;
    if (key == 'h') help();
    if (key == ':') FAIL("the flag '%s' needs a value", word);
    if (key == '?') FAIL("bad flag '%s'; try 'oscar status --help'", word);
    if (key == 'u' && request.selection.unit) FAIL("only one --unit can be given");
    if (key == ARGUMENT) selection_name(&request.selection, optarg);
    if (key == 'u') request.selection.unit = nonempty(word);
    if (key == 'm') request.metrics = nonempty(word);
    if (key == 'i' || key == 'e') request.seconds = seconds_in(optarg);
    request.selection.tree |= key == 't';
    request.repeat |= key == 'e';
  }
  while (optind < argc) selection_name(&request.selection, argv[optind++]);
  if (!request.selection.named.count && !request.selection.unit)
    FAIL("no process given; try 'oscar status --help'");
  return request;
}

/* Frees `earlier`. */
static struct samples read_round(const struct selection *selection, struct samples earlier) {
  struct samples samples = selection_list(selection);
  for (size_t i = 0; i < samples.count; i++) sample_take(&samples.at[i], earlier);
  free(earlier.at);
  return samples;
}

static size_t count_in(struct samples samples, enum sample_state state) {
  size_t count = 0;
  for (size_t i = 0; i < samples.count; i++) count += samples.at[i].state == state;
  return count;
}

/* Measures what the samples need and `estimates` lacks. That takes a core for a moment, so it is
 * done once. */
static void estimate(struct estimates *estimates, struct samples samples) {
  for (size_t i = 0; i < samples.count; i++) {
    const struct sample *sample = &samples.at[i];
    if (!sample_is_protected(sample)) continue;
    const char *backend = strcmp(sample->runtime.backend, "unmap") ? NULL : "unmap";
    if (!estimates->alone.glibc) estimates->alone = costs_measure(false, backend);
    if (!estimates->threaded.glibc && sample->facts.threads > 1)
      estimates->threaded = costs_measure(true, backend);
  }
}

static void pause_for(double seconds) {
  struct timespec rest = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
  while (nanosleep(&rest, &rest) != 0) {
    if (errno != EINTR) FAIL("can't sleep: %m");
  }
}

/* Returns the exit status. */
static int publish(const struct request *request, struct samples samples,
                   struct estimates *estimates) {
  estimate(estimates, samples);
  if (request->metrics) {
    metrics_write(request->metrics, samples, estimates);
  } else {
    summary_print(samples, estimates);
  }
  if (fflush(stdout) != 0) FAIL("can't write to stdout: %m");
  bool all_protected = true;
  for (size_t i = 0; i < samples.count; i++) {
    const struct sample *sample = &samples.at[i];
    if (sample->state == SAMPLE_UNREADABLE)
      say("can't read process %d: %s", sample->pid, sample->trouble);
    all_protected &= sample->state == SAMPLE_GONE || sample_is_protected(sample);
  }
  if (count_in(samples, SAMPLE_UNREADABLE)) return EXIT_OSCAR_FAILED;
  return all_protected ? EXIT_SUCCESS : EXIT_FAILURE;
}

void status_main(int argc, char **argv) {
  struct request request = read_arguments(argc, argv);
  const char *unit = request.selection.unit;
  struct estimates estimates = {0};
  struct samples samples = read_round(&request.selection, (struct samples){0});
  for (;;) {
    /* Only a process on Oscar has rates to wait for. */
    if (request.repeat || count_in(samples, SAMPLE_ON_OSCAR)) {
      pause_for(request.seconds);
      samples = read_round(&request.selection, samples);
    }
    int status = publish(&request, samples, &estimates);
    bool none = count_in(samples, SAMPLE_GONE) == samples.count;
    /* A unit may be restarting, but a process that has ended will not come back. */
    if (request.repeat && (unit || !none)) continue;
    if (none && unit) FAIL("no process is in the unit '%s'", unit);
    if (none && !request.repeat) FAIL("the process has ended, or is a kernel thread");
    finish_with(status);
  }
}

/* What children on Oscar really do, and what it costs them. */
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/doctor/checks.h"
#include "cli/doctor/cost.h"
#include "cli/doctor/finding.h"
#include "cli/message.h"

static const char *route_of(struct probe probe) {
  return probe.libc ? "libc" : "preload";
}

void probe_failed(struct probe probe, const struct probe_result *result, const char *what) {
  int status = result->status;
  char *ending = WIFSIGNALED(status) ? formatted("died of SIG%s", sigabbrev_np(WTERMSIG(status)))
                                     : formatted("exited with %d", WEXITSTATUS(status));
  const char *said = strstr(result->output, "oscar: ");
  if (!said) said = strstr(result->output, "ERROR: "); /* the loader's */
  if (!said) said = "nothing from Oscar";
  finding(PROBLEM, "%s: expected %s, but the child %s and said: %.*s", route_of(probe), what,
          ending, (int)strcspn(said, "\n"), said);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS) {
    finding(FIX, "allow the system calls that docs/deploying.md lists in the seccomp filter");
  } else if (strstr(result->output, "oscar: notice: ")) {
    finding(FIX, "lift the limit that the notice names, or use --mode quarantine");
  } else {
    finding(FIX, "%s; to see it again: oscar run%s --mode %s -- oscar doctor --probe %s",
            probe.libc ? "rebuild the CMake target 'glibc' and install it" : "install Oscar again",
            probe.libc ? " --libc" : "", probe.mode, probe.name);
  }
  free(ending);
}

/* The first line of the report that the probe's bug must give. */
static char *expected_report(int signal, uintptr_t object) {
  char *place = formatted("a freed object of %d bytes", PROBE_OBJECT_BYTES);
  char *line = signal == SIGSEGV
                   ? formatted("\noscar: use-after-free: read at %#" PRIxPTR
                               ", %d bytes into %s at %#" PRIxPTR "\n",
                               object + PROBE_READ_OFFSET, PROBE_READ_OFFSET, place, object)
                   : formatted("\noscar: double-free: %#" PRIxPTR " is %s\n", object, place);
  free(place);
  return line;
}

static void expect_death(struct probe probe, const char *name, int signal) {
  probe.name = name;
  struct probe_result result = probe_run(probe);
  const char *address = strstr(result.output, "0x");
  char *report = expected_report(signal, address ? strtoull(address, NULL, 16) : 0);
  char *what = formatted("a %s to give SIG%s and its report", name, sigabbrev_np(signal));
  if (WIFSIGNALED(result.status) && WTERMSIG(result.status) == signal &&
      strstr(result.output, report)) {
    finding(OK, "%s: SIG%s after \"%.*s\"", route_of(probe), sigabbrev_np(signal),
            (int)strlen(report) - 2, report + 1);
  } else {
    probe_failed(probe, &result, what);
  }
  free(what);
  free(report);
}

static void expect_success(struct probe probe, const char *name, const char *what) {
  probe.name = name;
  struct probe_result result = probe_run(probe);
  char *served = formatted(" route=%s mode=%s ", route_of(probe), probe.mode);
  if (!result.status && strstr(result.output, served)) {
    finding(OK, "%s: %s", route_of(probe), what);
  } else {
    probe_failed(probe, &result, what);
  }
  free(served);
}

void check_route(bool libc, const char *backend) {
  struct probe probe = {.mode = "trap", .backend = backend, .libc = libc};
  expect_death(probe, "use-after-free", SIGSEGV);
  expect_death(probe, "double-free", SIGABRT);
  expect_success(probe, "fork", "a fork child with a heap of its own");
  probe.mode = "quarantine";
  expect_success(probe, "sweep", "a complete sweep of two threads");
}

void check_costs(const char *backend) {
  struct costs alone = costs_measure(false, backend), threaded = costs_measure(true, backend);
  finding(NOTE, "%-10s %6.0f ns", "glibc", alone.glibc);
  for (int i = 0; i < COST_MODES; i++) {
    if (isnan(alone.modes[i] + threaded.modes[i])) {
      finding(NOTE, "%-10s can't be measured, as its probe failed or fell back", cost_modes[i]);
      continue;
    }
    finding(NOTE,
            "%-10s %6.0f ns, or %5.0f ns while a second thread runs; 100,000 a second take %.1f%% "
            "of a core",
            cost_modes[i], alone.modes[i], threaded.modes[i], 100 * costs_overhead(&alone, i, 1e5));
  }
}

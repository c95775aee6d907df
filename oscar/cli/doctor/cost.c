#include "cli/doctor/cost.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/doctor/probe.h"

#define LABEL "nanoseconds="

const char *const cost_modes[COST_MODES] = {"trap", "batch", "quarantine"};

static double measure(struct probe probe) {
  struct probe_result result = probe_run(probe);
  const char *figure = strstr(result.output, LABEL);
  /* Objects that fell back would make a mode look cheaper than it is. */
  bool served = !probe.mode || strstr(result.output, " fallbacks=0 ");
  return !result.status && figure && served ? strtod(figure + strlen(LABEL), NULL) : NAN;
}

struct costs costs_measure(bool threaded, const char *backend) {
  struct probe probe = {.name = threaded ? "threaded-cost" : "cost", .backend = backend};
  struct costs costs = {.glibc = measure(probe)};
  for (int i = 0; i < COST_MODES; i++) {
    probe.mode = cost_modes[i];
    costs.modes[i] = measure(probe);
  }
  return costs;
}

double costs_overhead(const struct costs *costs, int mode, double frees_per_second) {
  double extra = costs->modes[mode] - costs->glibc;
  return extra < 0 ? 0 : extra * frees_per_second / 1e9;
}

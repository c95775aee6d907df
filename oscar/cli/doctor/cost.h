/* Measures what allocating and freeing an object costs on this machine in each mode. */
#ifndef OSCAR_CLI_DOCTOR_COST_H
#define OSCAR_CLI_DOCTOR_COST_H

#include <stdbool.h>

enum { COST_MODES = 3 };
extern const char *const cost_modes[COST_MODES];

/* Nanoseconds of CPU time; NaN where the probe failed. */
struct costs {
  double glibc, modes[COST_MODES];
};

/* With `threaded`, a second thread runs meanwhile, whose TLB each revocation must flush. `backend`
 * is that option's value, or NULL. Takes about a quarter of a second. */
struct costs costs_measure(bool threaded, const char *backend);

/* The cores that a mode would take beyond glibc's. */
double costs_overhead(const struct costs *costs, int mode, double frees_per_second);

#endif

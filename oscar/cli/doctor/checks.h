/* The sections of `oscar doctor`, each of which prints its findings. `backend` is that option's
 * value. */
#ifndef OSCAR_CLI_DOCTOR_CHECKS_H
#define OSCAR_CLI_DOCTOR_CHECKS_H

#include <stdbool.h>

#include "cli/doctor/probe.h"

/* system.c */
void check_kernel(const char *backend);
void check_limits(void);

/* Returns whether the patched glibc can be used. */
bool check_libc(void);

/* self_test.c */
void check_route(bool libc, const char *backend);
void check_costs(const char *backend);

/* Reports a probe that did not do `what`, with what it did instead. */
void probe_failed(struct probe probe, const struct probe_result *result, const char *what);

/* pools.c; `path` is a file that can be executed. */
void check_program(const char *path);

#endif

/* Owns the probes: small programs inside the command, which it runs in children, on Oscar or off
 * it, to see what really happens on this machine. */
#ifndef OSCAR_CLI_DOCTOR_PROBE_H
#define OSCAR_CLI_DOCTOR_PROBE_H

#include <stdbool.h>

enum { PROBE_OBJECT_BYTES = 48, PROBE_READ_OFFSET = 8, PROBE_OUTPUT_MAX = 4096 };

struct probe {
  const char *name;
  const char *mode;    /* NULL to run without Oscar */
  const char *backend; /* NULL for the default */
  bool libc;
};

struct probe_result {
  int status;                    /* as from waitpid */
  char output[PROBE_OUTPUT_MAX]; /* the start of stdout and stderr, with the line of counters */
};

struct probe_result probe_run(struct probe probe);

/* The child's side, which `oscar doctor --probe NAME` reaches. */
_Noreturn void probe_main(const char *name);

#endif

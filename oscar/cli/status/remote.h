/* Owns reading the counters of another process, through /proc/PID/mem opened for reading only. The
 * process is not stopped and runs no code for this, and the kernel decides who may look.
 *
 * Nothing that is read is trusted: every size and offset is checked, and the time is bounded. */
#ifndef OSCAR_CLI_STATUS_REMOTE_H
#define OSCAR_CLI_STATUS_REMOTE_H

#include <oscar/oscar.h>
#include <stdio.h>

struct runtime {
  uintptr_t directory;
  /* Constants of this command, never the process's own text. */
  const char *route, *backend;
  uint64_t mode;
  struct oscar_stats stats;
};

enum remote_outcome { REMOTE_READ, REMOTE_ABSENT, REMOTE_OTHER_VERSION, REMOTE_DAMAGED };

enum remote_outcome remote_read(int memory, FILE *maps, struct runtime *runtime);

#endif

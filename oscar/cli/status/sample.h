/* One reading of one process, and the rates between two. */
#ifndef OSCAR_CLI_STATUS_SAMPLE_H
#define OSCAR_CLI_STATUS_SAMPLE_H

#include "base/text.h"
#include "cli/status/proc.h"
#include "cli/status/remote.h"

enum sample_state { SAMPLE_ON_OSCAR, SAMPLE_NOT_ON_OSCAR, SAMPLE_UNREADABLE, SAMPLE_GONE };

struct sample {
  pid_t pid;
  enum sample_state state;
  const char *trouble; /* why it is unreadable */
  struct proc_facts facts;
  char name[4 * sizeof((struct proc_facts){0}.name)]; /* printable ASCII */
  double time;
  /* The rest is for a process on Oscar. */
  struct runtime runtime;
  char mode[16];
  uint64_t real_bytes, resident_bytes;
  /* NaN unless there was an earlier reading. */
  double frees_per_second, cores, recent_share_trapped;
};

struct samples {
  struct sample *at;
  size_t count;
};

/* Fills in a sample that has its `pid`. `earlier` has the last round's samples, if any. */
void sample_take(struct sample *sample, struct samples earlier);

/* Whether Oscar serves the process's heap, and is not turned off. */
bool sample_is_protected(const struct sample *sample);

/* Of all objects so far, the share that had a shadow and did not keep it when freed. */
double sample_share_trapped(const struct sample *sample);

#endif

/* Works out which processes `oscar status` is asked about. */
#ifndef OSCAR_CLI_STATUS_SELECTION_H
#define OSCAR_CLI_STATUS_SELECTION_H

#include "cli/status/sample.h"

struct selection {
  struct samples named; /* by `pid`; one whose id has passed to another process is left out */
  const char *unit;     /* or NULL */
  bool tree;
};

/* Adds a process by its id, or that of one of its threads. Ends the command if there is none. */
void selection_name(struct selection *selection, const char *word);

/* A new array of the processes that it covers now, each once and with only its `pid` set. */
struct samples selection_list(const struct selection *selection);

#endif

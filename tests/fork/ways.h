/* Every way to make a child that has its own copy of memory. */
#ifndef OSCAR_TESTS_FORK_WAYS_H
#define OSCAR_TESTS_FORK_WAYS_H

#include <stdbool.h>
#include <sys/types.h>

struct way {
  const char *name;
  pid_t (*start)(void (*run)(void)); /* the child calls `run` and exits */
  bool prepares_libc;                /* so the child of a threaded program may call malloc */
};

extern const struct way ways[8];

#endif

/* Calls that a signal would cut short. */
#ifndef OSCAR_TESTS_STOPPING_CALLS_H
#define OSCAR_TESTS_STOPPING_CALLS_H

#include <stdbool.h>

enum { NAP_MS = 20 };

struct call {
  const char *name;
  bool (*make)(void); /* returns whether the result was that of an undisturbed call */
  bool naps;          /* it must take at least NAP_MS */
};

extern const struct call calls[];
extern const unsigned call_count;

/* Opens what the calls use, and starts the threads at the far ends. */
void prepare_calls(void);

#endif

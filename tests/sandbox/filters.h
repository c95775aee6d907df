/* The sandboxes that daemons run in. */
#ifndef OSCAR_TESTS_SANDBOX_FILTERS_H
#define OSCAR_TESTS_SANDBOX_FILTERS_H

struct sandbox {
  const char *name;
  void (*enter)(void);
};

extern const struct sandbox sandboxes[8];

#endif

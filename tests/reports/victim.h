/* The bug that most scenarios commit, with each step in a function that a report must name. */
#ifndef OSCAR_TESTS_REPORTS_VICTIM_H
#define OSCAR_TESTS_REPORTS_VICTIM_H

#include "support/tasks.h"

/* Each of these has the type of a thread's function, and returns the object. */
void *make(void *unused);
void *drop(void *object);
void *touch(void *object);

void *stale(void);

#endif

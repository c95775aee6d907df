/* Makes something happen at a chosen point of a stop. */
#ifndef OSCAR_TESTS_STOPPING_THREADS_STOPS_H
#define OSCAR_TESTS_STOPPING_THREADS_STOPS_H

#include "support/tasks.h"

/* Takes the next argument, `forks` or `sweeps`, as the way to stop the others, and returns it. */
const char *choose_stopper(void);
/* Stops them once. Also serves as a background step. */
void stop_threads(uint64_t *seed);
/* Stops them once, and has one more thread hold the stop open while it runs `action`. If nothing
 * stops it, as without Oscar, it runs `action` afterwards. */
void during_a_stop(void (*action)(void));

/* The thread to which things happen. */
extern pthread_t bystander;
/* Returns once it runs. It is in system call `call` by then, unless that is NO_CALL. */
enum { NO_CALL = -1 };
void start_bystander(void (*run)(void), long call);
/* Fails if it doesn't end. */
void *join_bystander(void);

/* Waits until the thread or process is blocked in this system call. */
void await_call(pid_t task, long call);

/* A child's work, which shows that it has a heap. */
void use_heap(void);

#endif

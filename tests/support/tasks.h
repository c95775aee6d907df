/* Threads, children and signals, with every result checked. */
#ifndef OSCAR_TESTS_SUPPORT_TASKS_H
#define OSCAR_TESTS_SUPPORT_TASKS_H

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "support/subject.h"

pthread_t start_thread(void *(*run)(void *), void *argument);
pthread_t start_thread_on(void *stack, size_t size, void *(*run)(void *), void *argument);
void *join_thread(pthread_t thread);

/* Background threads call `step` over and over, each with its own seed, until they are stopped. */
void start_background(void (*step)(uint64_t *seed));
void stop_background(void);
/* A step that allocates, checks and frees a few objects of random sizes. */
void allocate_some(uint64_t *seed);

/* Forks a child that runs `run` and exits. */
pid_t start_child(void (*run)(void));
int wait_status(pid_t child);
/* Runs `run` in a child, which must succeed. */
void in_child(void (*run)(void));

/* A one-way channel between threads or processes. */
struct channel {
  int ends[2];
};
struct channel open_channel(void);
void notify(struct channel channel);
void await(struct channel channel);

void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags);
/* Delivers SIGALRM this often; 0 stops it. */
void alarm_every(long microseconds);
void sleep_ms(long milliseconds);
long now_ms(void);

/* Runs `run` as a coroutine, on a stack of this size from malloc. */
void on_heap_stack(void (*run)(void), size_t size);
/* Gives this thread an alternate signal stack of this size from malloc. */
char *use_signal_stack(size_t size);

/* Enters an empty root, so with no /proc, and gives up root. Skips if that is not allowed. */
void enter_jail(void);

#endif

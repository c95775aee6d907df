/* The probes themselves. Some are bugs on purpose, and first print the object's address. */
#include <dlfcn.h>
#include <errno.h>
#include <oscar/oscar.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/common.h"
#include "cli/doctor/probe.h"
#include "cli/message.h"

enum { TIMEOUT_SECONDS = 60, KEPT = 4096, KEEP_ONE_IN = 4, ROUND = 1024 };
#define WARM_UP_SECONDS 0.01
#define TIMED_SECONDS 0.04

/* Through these the compiler sees no allocation to remove. */
static void *(*volatile allocate)(size_t) = malloc;
static void (*volatile release)(void *) = free;

static char *new_object(size_t size) {
  char *object = allocate(size);
  if (!object) FAIL("can't allocate: %m");
  *object = 1;
  return object;
}

static char *freed_object(void) {
  /* It is about to crash, and should leave no core for anyone to look into. */
  if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0) FAIL("can't turn off core dumps: %m");
  char *object = new_object(PROBE_OBJECT_BYTES);
  if (dprintf(STDOUT_FILENO, "%p\n", (void *)object) < 0) FAIL("can't write to stdout: %m");
  release(object);
  return object;
}

static void use_after_free(void) {
  (void)*(volatile char *)(freed_object() + PROBE_READ_OFFSET);
}

static void double_free(void) {
  release(freed_object());
}

static void fork_apart(void) {
  volatile char *object = new_object(PROBE_OBJECT_BYTES);
  pid_t child = fork();
  if (!child) _exit(++*object != 2);
  int status;
  if (child < 0 || waitpid(child, &status, 0) < 0) FAIL("can't fork: %m");
  if (status) FAIL("the child did not get its parent's heap");
  if (*object != 1) FAIL("the child wrote to its parent's heap");
}

static void *spin(void *unused) {
  for (;;) __builtin_ia32_pause();
  return unused;
}

static pthread_t start_second_thread(void) {
  pthread_t thread;
  if ((errno = pthread_create(&thread, NULL, spin, NULL))) FAIL("can't start a thread: %m");
  return thread;
}

static void sweep(void) {
  __typeof__(oscar_sweep) *sweep_now = dlsym(RTLD_DEFAULT, "oscar_sweep");
  if (!sweep_now) FAIL("Oscar is not loaded");
  start_second_thread();
  release(new_object(PROBE_OBJECT_BYTES));
  if (sweep_now() != 0) FAIL("the sweep could not stop or see the whole process");
}

/* Time spent waiting for a busy machine's CPU is no cost of a free. */
static double cpu_seconds(void) {
  struct timespec now;
  if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) != 0) FAIL("can't read the clock: %m");
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Returns the seconds for each object. Some outlive their neighbours, as in a real program; a loop
 * that frees every object at once would flatter batch mode. */
static double churn(double seconds) {
  static void *kept[KEPT];
  static uint32_t random;
  double began = cpu_seconds(), spent;
  size_t count = 0;
  do {
    for (size_t i = 0; i < ROUND; i++, count++) {
      random = random * 1664525 + 1013904223;
      void *object = new_object(GRANULE + (random >> 8) % 128), *victim = object;
      if (i % KEEP_ONE_IN == 0) {
        void **place = &kept[(random >> 20) % KEPT];
        victim = *place ? *place : new_object(GRANULE);
        *place = object;
      }
      release(victim);
    }
  } while ((spent = cpu_seconds() - began) < seconds);
  return spent / (double)count;
}

static void cost(void) {
  churn(WARM_UP_SECONDS);
  printf("nanoseconds=%.1f\n", churn(TIMED_SECONDS) * 1e9);
}

static void threaded_cost(void) {
  pthread_t thread = start_second_thread();
  /* The scheduler may take longer than the probe to part the two. Where this is refused, it has to.
   */
  cpu_set_t others;
  if (sched_getaffinity(0, sizeof others, &others) == 0) {
    CPU_CLR(sched_getcpu(), &others);
    pthread_setaffinity_np(thread, sizeof others, &others);
  }
  cost();
}

static void one_free(void) {
  release(new_object(PROBE_OBJECT_BYTES));
}

void probe_main(const char *name) {
  static const struct {
    const char *name;
    void (*run)(void);
  } probes[] = {{"use-after-free", use_after_free},
                {"double-free", double_free},
                {"fork", fork_apart},
                {"sweep", sweep},
                {"free", one_free},
                {"cost", cost},
                {"threaded-cost", threaded_cost}};
  alarm(TIMEOUT_SECONDS);
  for (size_t i = 0; i < COUNT_OF(probes); i++) {
    if (strcmp(name, probes[i].name) != 0) continue;
    probes[i].run();
    finish_output();
  }
  FAIL("unknown probe '%s'", name);
}

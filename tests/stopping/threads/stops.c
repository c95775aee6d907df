#include "stopping/threads/stops.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "support/memory.h"

static bool by_forking;

void use_heap(void) {
  churn(48, 10);
}

const char *choose_stopper(void) {
  static const char *const names[] = {"sweeps", "forks"};
  const char *name = *NEXT_ROW(names);
  by_forking = name == names[1];
  return name;
}

void stop_threads(UNUSED uint64_t *seed) {
  if (by_forking) {
    in_child(use_heap);
  } else {
    CHECK_EQ(sweep(), 0);
  }
}

/* ---- Holding a stop open ---- */

static void (*pending_action)(void);
static atomic_bool deaf, stop_is_over;

/* libc's sleeps would let the stop go ahead without this thread. */
static void nap_unseen(long microseconds) {
  const struct timespec time = {0, microseconds * 1000};
  CHECK_EQ(raw_syscall(SYS_nanosleep, (long)&time, 0, 0, 0), 0);
}

static void *lag(UNUSED void *argument) {
  const uint64_t all = UINT64_MAX;
  uint64_t mask = 0;
  uint64_t pending = 0;
  CHECK_EQ(raw_syscall(SYS_rt_sigprocmask, SIG_SETMASK, (long)&all, (long)&mask, sizeof mask), 0);
  deaf = true;
  while (pending == 0 && !stop_is_over) {
    nap_unseen(100);
    CHECK_EQ(raw_syscall(SYS_rt_sigpending, (long)&pending, sizeof pending, 0, 0), 0);
  }
  nap_unseen(4000); /* for the others to stop */
  pending_action();
  nap_unseen(4000); /* for it to take effect */
  CHECK_EQ(raw_syscall(SYS_rt_sigprocmask, SIG_SETMASK, (long)&mask, 0, sizeof mask), 0);
  return NULL;
}

void during_a_stop(void (*action)(void)) {
  pending_action = action;
  deaf = stop_is_over = false;
  const pthread_t laggard = start_thread(lag, NULL);
  while (!deaf) {
    sleep_ms(1);
  }
  stop_threads(NULL);
  stop_is_over = true;
  join_thread(laggard);
}

/* ---- The bystander ---- */

pthread_t bystander;
static void (*bystander_work)(void);
static _Atomic pid_t bystander_id;

static void *stand_by(UNUSED void *argument) {
  bystander_id = gettid();
  bystander_work();
  return NULL;
}

void start_bystander(void (*run)(void), long call) {
  bystander_work = run;
  bystander_id = 0;
  bystander = start_thread(stand_by, NULL);
  while (bystander_id == 0) {
    sleep_ms(1);
  }
  if (call != NO_CALL) {
    await_call(bystander_id, call);
  }
}

void *join_bystander(void) {
  const struct timespec deadline = {time(NULL) + 10, 0};
  void *result = NULL;
  CHECK_EQ(pthread_timedjoin_np(bystander, &result, &deadline), 0);
  return result;
}

void await_call(pid_t task, long call) {
  char path[64];
  char wanted[32];
  char text[32] = {0};
  CHECK(snprintf(path, sizeof path, "/proc/%d/syscall", task) > 0 &&
        snprintf(wanted, sizeof wanted, "%ld ", call) > 0);
  const int file = open(path, O_RDONLY);
  if (file < 0 || pread(file, text, sizeof text - 1, 0) <= 0) {
    skip("/proc/PID/syscall can't be read");
  }
  while (strncmp(text, wanted, strlen(wanted)) != 0) {
    sleep_ms(1);
    CHECK(pread(file, text, sizeof text - 1, 0) > 0);
  }
  CHECK_EQ(close(file), 0);
}

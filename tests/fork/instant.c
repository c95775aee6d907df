/* The child sees all memory as of one instant, whatever other threads are doing. */
#include <stdlib.h>
#include <unistd.h>

#include "fork/ways.h"
#include "support/memory.h"
#include "support/tasks.h"

enum { LINKS = 6, FORKS = 20 };

/* Counters in each kind of memory, raised in order. At any instant they form one step down. */
static volatile long *chain[LINKS];
static atomic_bool ready;
static atomic_bool done;

static void advance(void) {
  for (size_t i = 0; i < LINKS; i++) {
    ++*chain[i];
  }
}

static void check_chain(void) {
  for (size_t i = 1; i < LINKS; i++) {
    CHECK_LE(*chain[i], *chain[i - 1]);
  }
  CHECK_LE(*chain[0] - 1, *chain[LINKS - 1]);
}

static void advance_often(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  for (int i = 0; i < 3000; i++) {
    advance();
  }
}

static void allocate_and_advance(void) {
  churn(48, 1);
  advance();
}

static void nap_and_advance(void) {
  CHECK_EQ(usleep(50), 0);
  advance();
}

/* The thread counts as asleep when its handler starts to write. */
static void sleep_while_handler_advances(void) {
  sigset_t none;
  CHECK(sigemptyset(&none) == 0 && sigsuspend(&none) == -1);
}

static const struct writer {
  const char *name;
  void (*step)(void);
} writers[] = {{"running", advance},
               {"allocating", allocate_and_advance},
               {"napping", nap_and_advance},
               {"handler", sleep_while_handler_advances}};

static void *write_chain(void *writer) {
  static long global;
  long local = 0;
  chain[0] = (long *)filled(48, 0);
  chain[1] = &global;
  chain[2] = (long *)filled(5000, 0);
  chain[3] = &local;
  chain[4] = (long *)filled(LARGE, 0);
  chain[5] = (long *)filled(200, 0);
  ready = true;
  while (!done) {
    ((const struct writer *)writer)->step();
  }
  CHECK(local > 0);
  chain[3] = NULL;
  return NULL;
}

/* WAY WRITER */
SCENARIO(instant) {
  const struct way *way = NEXT_ROW(ways);
  const struct writer *writer = NEXT_ROW(writers);
  char **ballast = population(2000, 1000); /* makes the copy take a while */
  sigset_t alarm;
  CHECK(sigemptyset(&alarm) == 0 && sigaddset(&alarm, SIGALRM) == 0);
  CHECK_EQ(sigprocmask(SIG_BLOCK, &alarm, NULL), 0);
  handle(SIGALRM, advance_often, 0);
  const pthread_t thread = start_thread(write_chain, (void *)writer);
  alarm_every(300);
  while (!ready || *chain[0] == 0) {
    sleep_ms(1);
  }
  for (int i = 0; i < FORKS; i++) {
    CHECK_EQ(wait_status(way->start(check_chain)), 0);
  }
  done = true;
  join_thread(thread);
  retire(ballast, 2000, 1000);
}

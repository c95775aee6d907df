/* Other threads don't notice being stopped for a fork or a sweep. */
#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "stopping/calls.h"
#include "support/memory.h"
#include "support/tasks.h"

static void use_heap(void) {
  churn(48, 10);
}

static void fork_once(UNUSED uint64_t *seed) {
  in_child(use_heap);
}

static void sweep_once(UNUSED uint64_t *seed) {
  use_heap();
  CHECK_EQ(sweep(), 0);
  sleep_ms(1);
}

static const struct stopper {
  const char *name;
  void (*step)(uint64_t *seed);
} stoppers[] = {{"forks", fork_once}, {"sweeps", sweep_once}};

static atomic_bool done;
static atomic_int disturbed;

static void *repeat(void *argument) {
  const struct call *call = argument;
  do {
    const long start = now_ms();
    errno = 0;
    if (!call->make() || (call->naps && now_ms() - start < NAP_MS)) {
      say("%s was disturbed after %ld ms (errno %d)\n", call->name, now_ms() - start, errno);
      disturbed++;
      break;
    }
  } while (!done);
  return NULL;
}

SCENARIO(calls) {
  const struct stopper *stopper = NEXT_ROW(stoppers);
  pthread_t threads[64] = {0};
  CHECK_LE(call_count, COUNT(threads));
  prepare_calls();
  for (size_t i = 0; i < call_count; i++) {
    threads[i] = start_thread(repeat, (void *)&calls[i]);
  }
  const long start = now_ms();
  for (int stops = 0; stops < 50 || now_ms() - start < 900; stops++) {
    stopper->step(NULL);
  }
  done = true;
  for (size_t i = 0; i < call_count; i++) {
    join_thread(threads[i]);
  }
  CHECK_EQ(disturbed, 0);
}

enum { WAYS_TO_SLEEP = 7 };

static struct channel silence;
static atomic_int cleaned;

static void clean_up(void *object) {
  CHECK(holds(object, 48, 's'));
  free(object);
  use_heap();
  cleaned++;
}

static void close_stream(void *stream) {
  CHECK_EQ(fclose(stream), 0);
}

static void sleep_in_stdio(void) {
  FILE *stream = fdopen(dup(silence.ends[0]), "r");
  CHECK(stream != NULL);
  pthread_cleanup_push(close_stream, stream);
  say("fgetc returned %d\n", fgetc(stream));
  pthread_cleanup_pop(1);
}

static void sleep_forever(int way) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  sem_t semaphore;
  CHECK(sem_init(&semaphore, 0, 0) == 0 && pthread_mutex_lock(&mutex) == 0);
  switch (way) {
    case 0:
      await(silence);
      break;
    case 1:
      poll(NULL, 0, -1);
      break;
    case 2:
      sleep(1000);
      break;
    case 3:
      pause();
      break;
    case 4:
      sem_wait(&semaphore);
      break;
    case 5:
      pthread_cond_wait(&condition, &mutex);
      break;
    default:
      sleep_in_stdio();
  }
}

static void *sleep_until_cancelled(void *way) {
  pthread_cleanup_push(clean_up, filled(48, 's'));
  sleep_forever(*(int *)way);
  say("way %d to sleep ended early\n", *(int *)way);
  pthread_cleanup_pop(0);
  return NULL;
}

SCENARIO(cancellation) {
  enum { ROUNDS = 30 };
  silence = open_channel();
  start_background(NEXT_ROW(stoppers)->step);
  for (int round = 0; round < ROUNDS; round++) {
    pthread_t threads[WAYS_TO_SLEEP];
    int ways[WAYS_TO_SLEEP];
    for (int i = 0; i < WAYS_TO_SLEEP; i++) {
      ways[i] = i;
      threads[i] = start_thread(sleep_until_cancelled, &ways[i]);
    }
    sleep_ms(round % 4);
    for (int i = 0; i < WAYS_TO_SLEEP; i++) {
      CHECK_EQ(pthread_cancel(threads[i]), 0);
      CHECK(join_thread(threads[i]) == PTHREAD_CANCELED);
    }
  }
  stop_background();
  CHECK_EQ(cleaned, ROUNDS * WAYS_TO_SLEEP);
}

/* glibc broadcasts setgid with the signal that Oscar borrows. That ends sleeps, so nobody sleeps.
 */
static void stop_without_sleeping(uint64_t *seed) {
  allocate_some(seed);
  if (mode() != MODE_NONE) {
    CHECK_EQ(sweep(), 0);
  }
  const pid_t child = start_child(use_heap);
  CHECK_EQ(wait_status(child), 0);
}

SCENARIO(setgid) {
  start_background(allocate_some);
  start_background(stop_without_sleeping);
  for (int i = 0; i < 200; i++) {
    CHECK_EQ(setgid(getgid()), 0);
  }
  stop_background();
}

static atomic_int ticks;

static void tick(UNUSED union sigval value) {
  use_heap();
  ticks++;
}

/* glibc runs these in threads of its own, which block every signal that a program can. */
SCENARIO(timer_threads) {
  const struct stopper *stopper = NEXT_ROW(stoppers);
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = tick};
  const struct itimerspec often = {{0, 2000000}, {0, 2000000}};
  timer_t timer = NULL;
  CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
        timer_settime(timer, 0, &often, NULL) == 0);
  while (ticks < 100) {
    stopper->step(NULL);
  }
  CHECK_EQ(timer_delete(timer), 0);
}

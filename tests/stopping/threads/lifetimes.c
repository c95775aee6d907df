/* Stops while threads are cancelled, joined, cloned or replaced by another program. */
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stopping/threads/stops.h"
#include "support/memory.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void unlock_and_fork(UNUSED void *argument) {
  CHECK_EQ(pthread_mutex_unlock(&mutex), 0);
  in_child(use_heap);
}

static void wait_until_cancelled(void) {
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  CHECK_EQ(pthread_mutex_lock(&mutex), 0);
  pthread_cleanup_push(unlock_and_fork, NULL);
  while (pthread_cond_wait(&never, &mutex) == 0) {
  }
  pthread_cleanup_pop(0);
}

static void cancel_bystander(void) {
  CHECK_EQ(pthread_cancel(bystander), 0);
}

SCENARIO(cancelled_during_a_stop) {
  choose_stopper();
  for (int round = 0; round < 6; round++) {
    start_bystander(wait_until_cancelled, SYS_futex);
    if (round == 0) {
      cancel_bystander(); /* the first one loads the unwinder */
    } else {
      during_a_stop(cancel_bystander);
    }
    CHECK(join_bystander() == PTHREAD_CANCELED);
  }
}

static char *(*large_tls)(void);

static void *touch_tls(UNUSED void *argument) {
  *large_tls() = 1;
  return NULL;
}

/* Once its cache of stacks is full, glibc frees a joined thread's TLS with its list of threads
 * locked. A sweep that such a free starts would wait for that lock in vain. */
SCENARIO(join_frees_tls) {
  void *library = dlopen(LARGE_TLS, RTLD_NOW);
  CHECK(library != NULL && (large_tls = dlsym(library, "large_tls")) != NULL);
  pthread_attr_t attributes;
  CHECK(pthread_attr_init(&attributes) == 0 &&
        pthread_attr_setstacksize(&attributes, 4 * MIB) == 0);
  pthread_t threads[400];
  for (size_t i = 0; i < COUNT(threads); i++) {
    CHECK_EQ(pthread_create(&threads[i], &attributes, touch_tls, NULL), 0);
  }
  sleep_ms(1000); /* in a process that has only just started, frees alone start no sweep */
  for (size_t i = 0; i < COUNT(threads); i++) {
    join_thread(threads[i]);
    CHECK_EQ(stats().failed_sweeps, 0);
  }
}

static volatile long global_count;
static volatile long *heap_count;
static atomic_bool finished;

static void compare_counts(void) {
  CHECK_LE(labs(global_count - *heap_count), 1);
}

static void fork_repeatedly(void) {
  for (int i = 0; i < 20; i++) {
    in_child(compare_counts);
  }
  finished = true;
}

/* After a raw clone, glibc still has the parent's id on record for the thread that made it. */
SCENARIO(raw_clone_child_is_stopped) {
  const long child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  CHECK(child >= 0);
  if (child > 0) {
    CHECK_EQ(wait_status((pid_t)child), 0);
    return;
  }
  heap_count = (long *)filled(sizeof *heap_count, 0);
  population(1000, 4000); /* makes the copy slow */
  start_bystander(fork_repeatedly, NO_CALL);
  while (!finished) {
    global_count++;
    ++*heap_count;
  }
  join_bystander();
}

static struct channel silence;
static _Atomic pid_t twin;

static int block(UNUSED void *argument) {
  await(silence);
  return 0;
}

/* The clone has this thread's TLS, and dies in the middle of a call. */
static void outlive_clone(void) {
  const size_t size = 64 * KIB;
  char *stack = map_pages(size, PROT_READ | PROT_WRITE, MAP_PRIVATE);
  twin = clone(block, stack + size, CLONE_VM | SIGCHLD, NULL);
  CHECK(twin > 0);
  while (!finished) {
  }
  CHECK_EQ(mprotect(stack, size, PROT_NONE), 0);
  pthread_exit(NULL);
}

SCENARIO(clone_shares_a_thread) {
  silence = open_channel();
  start_bystander(outlive_clone, NO_CALL);
  while (twin == 0) {
    sleep_ms(1);
  }
  await_call(twin, SYS_read);
  CHECK_EQ(kill(twin, SIGKILL), 0);
  CHECK_EQ(wait_status(twin), SIGKILL);
  finished = true;
  join_bystander();
}

static atomic_bool stops_began;

static void note_and_stop(uint64_t *seed) {
  stops_began = true;
  stop_threads(seed);
}

/* COUNT STOPPER. A stop's signal must not outlive the handler that exec takes away. */
SCENARIO(exec_chain) {
  const size_t count = next_number();
  const char *stopper = choose_stopper();
  if (count == 0) {
    return;
  }
  char *rest = NULL;
  CHECK(asprintf(&rest, "%zu", count - 1) > 0);
  start_background(note_and_stop);
  while (!stops_began) {
    sched_yield();
  }
  execl("/proc/self/exe", "stopping_threads", "exec_chain", rest, stopper, NULL);
  fail("execl", __FILE__, __LINE__);
}

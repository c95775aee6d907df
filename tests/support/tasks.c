#include "support/tasks.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "support/memory.h"

static struct worker {
  pthread_t thread;
  void (*step)(uint64_t *seed);
} workers[16];
static size_t worker_count;
static atomic_bool stopping;

pthread_t start_thread(void *(*run)(void *), void *argument) {
  pthread_t thread = 0;
  CHECK_EQ(pthread_create(&thread, NULL, run, argument), 0);
  return thread;
}

pthread_t start_thread_on(void *stack, size_t size, void *(*run)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_t thread = 0;
  CHECK(pthread_attr_init(&attributes) == 0 &&
        pthread_attr_setstack(&attributes, stack, size) == 0);
  CHECK_EQ(pthread_create(&thread, &attributes, run, argument), 0);
  return thread;
}

void *join_thread(pthread_t thread) {
  void *result = NULL;
  CHECK_EQ(pthread_join(thread, &result), 0);
  return result;
}

static void *work(void *argument) {
  const struct worker *worker = argument;
  uint64_t seed = worker - workers;
  do {
    worker->step(&seed);
  } while (!stopping);
  return NULL;
}

void start_background(void (*step)(uint64_t *seed)) {
  CHECK(worker_count < COUNT(workers));
  struct worker *worker = &workers[worker_count++];
  worker->step = step;
  worker->thread = start_thread(work, worker);
}

void stop_background(void) {
  stopping = true;
  while (worker_count > 0) {
    join_thread(workers[--worker_count].thread);
  }
  stopping = false;
}

void allocate_some(uint64_t *seed) {
  const size_t size = 1 + random_below(seed, random_below(seed, 50) == 0 ? LARGE : 500);
  retire(population(8, size), 8, size);
}

pid_t start_child(void (*run)(void)) {
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    run();
    _exit(0);
  }
  return child;
}

int wait_status(pid_t child) {
  int status = 0;
  CHECK_EQ(waitpid(child, &status, 0), child);
  return status;
}

void in_child(void (*run)(void)) {
  CHECK_EQ(wait_status(start_child(run)), 0);
}

struct channel open_channel(void) {
  struct channel channel;
  CHECK_EQ(pipe(channel.ends), 0);
  return channel;
}

void notify(struct channel channel) {
  CHECK_EQ(write(channel.ends[1], "", 1), 1);
}

void await(struct channel channel) {
  char byte = 0;
  CHECK_EQ(read(channel.ends[0], &byte, 1), 1);
}

void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags) {
  const struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
  CHECK_EQ(sigaction(signal, &action, NULL), 0);
}

void alarm_every(long microseconds) {
  const struct itimerval timer = {{0, microseconds}, {0, microseconds}};
  CHECK_EQ(setitimer(ITIMER_REAL, &timer, NULL), 0);
}

void sleep_ms(long milliseconds) {
  CHECK_EQ(usleep(milliseconds * 1000), 0);
}

long now_ms(void) {
  struct timespec now;
  CHECK_EQ(clock_gettime(CLOCK_MONOTONIC, &now), 0);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void on_heap_stack(void (*run)(void), size_t size) {
  ucontext_t caller;
  ucontext_t coroutine;
  CHECK_EQ(getcontext(&coroutine), 0);
  coroutine.uc_stack = (stack_t){.ss_sp = filled(size, 0), .ss_size = size};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, run, 0);
  CHECK_EQ(swapcontext(&caller, &coroutine), 0);
  free(coroutine.uc_stack.ss_sp);
}

char *use_signal_stack(size_t size) {
  const stack_t stack = {.ss_sp = filled(size, 0), .ss_size = size};
  CHECK_EQ(sigaltstack(&stack, NULL), 0);
  return stack.ss_sp;
}

void enter_jail(void) {
  enum { NOBODY = 65534 };
  const bool root = geteuid() == 0;
  if (!root && unshare(CLONE_NEWUSER) != 0) {
    skip("chroot needs root or a user namespace");
  }
  /* A removed directory is empty for good, and leaves nothing to clean up. */
  char directory[] = "/tmp/oscar-jail-XXXXXX";
  CHECK(mkdtemp(directory) != NULL && chdir(directory) == 0 && rmdir(directory) == 0);
  if (chroot(".") != 0) {
    CHECK_EQ(errno, EPERM);
    skip("chroot is not permitted");
  }
  CHECK(!root || (setgid(NOBODY) == 0 && setuid(NOBODY) == 0));
  CHECK(access("/proc/self/maps", F_OK) != 0);
}

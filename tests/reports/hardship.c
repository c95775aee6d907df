/* Reports from a process that is in a poor state to make one. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reports/victim.h"
#include "sandbox/filters.h"

static void *victim;

static void in_handler(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  touch(victim ? victim : stale());
  CHECK(false);
}

SCENARIO(handler) {
  handle(SIGUSR1, in_handler, 0);
  CHECK_EQ(raise(SIGUSR1), 0);
}

SCENARIO(handler_during_malloc) {
  handle(SIGALRM, in_handler, 0);
  alarm_every(20000);
  for (uint64_t seed = 1;;) allocate_some(&seed);
}

/* It has what the kernel needs for a signal's frame, and the argument's bytes more. */
SCENARIO(small_signal_stack) {
  const size_t size = (size_t)sysconf(_SC_MINSIGSTKSZ) + next_number();
  char *guard = mmap(NULL, PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(guard != MAP_FAILED && mprotect(guard, PAGE, PROT_NONE) == 0);
  CHECK_EQ(sigaltstack(&(stack_t){.ss_sp = guard + PAGE, .ss_size = size}, NULL), 0);
  handle(SIGSEGV, in_handler, SA_ONSTACK);
  touch(stale());
}

static void *commit(UNUSED void *unused) {
  return touch(stale());
}

SCENARIO(small_thread_stack) {
  pthread_attr_t attributes;
  pthread_t thread;
  CHECK_EQ(pthread_attr_init(&attributes), 0);
  CHECK_EQ(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN), 0);
  CHECK_EQ(pthread_create(&thread, &attributes, commit, NULL), 0);
  join_thread(thread);
}

/* The argument says how many words to overwrite: the frame pointer, the return address, ... */
static NOINLINE void smash(size_t words) {
  volatile uintptr_t *frame = __builtin_frame_address(0);
  for (size_t i = 0; i < words; i++) frame[i] = 0x414141414140;
  touch(stale());
  CHECK(false);
}

SCENARIO(smashed_stack) {
  smash(next_number());
  CHECK(__builtin_frame_address(0) == NULL);
}

SCENARIO(no_descriptors) {
  CHECK_EQ(setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 16}), 0);
  while (dup(STDIN_FILENO) >= 0) continue;
  CHECK_EQ(errno, EMFILE);
  touch(stale());
}

SCENARIO(no_memory) {
  victim = stale();
  CHECK_EQ(setrlimit(RLIMIT_AS, &(struct rlimit){MIB, MIB}), 0);
  touch(victim);
}

SCENARIO(sandboxed) {
  NEXT_ROW(sandboxes)->enter();
  touch(stale());
}

SCENARIO(sandboxed_before_exec) {
  NEXT_ROW(sandboxes)->enter();
  exec_rest();
}

SCENARIO(jailed) {
  enter_jail();
  touch(stale());
}

/* ---- Other threads ---- */

static pthread_barrier_t barrier;

static void *touch_together(void *object) {
  pthread_barrier_wait(&barrier);
  return touch(object);
}

SCENARIO(all_at_once) {
  CHECK_EQ(pthread_barrier_init(&barrier, NULL, 4), 0);
  for (int i = 0; i < 3; i++) start_thread(touch_together, stale());
  touch_together(stale());
}

/* Returns while another thread's report waits for the symbolizer, which is a child. */
static pthread_t start_report(void) {
  const pthread_t thread = start_thread(commit, NULL);
  siginfo_t info;
  while (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) continue;
  return thread;
}

SCENARIO(exit_meanwhile) {
  start_report();
  exit(0);
}

static void free_twice(void) {
  drop(stale());
}

SCENARIO(fork_meanwhile) {
  const pthread_t thread = start_report();
  in_child(free_twice);
  join_thread(thread);
}

/* ---- Files ---- */

SCENARIO(after_rename) {
  const char *from = next_word();
  CHECK_EQ(rename(from, next_word()), 0);
  touch(stale());
}

SCENARIO(unnoticed) {
  handle(SIGCHLD, in_handler, 0);
  const int lowest = dup(STDIN_FILENO);
  CHECK_EQ(close(lowest), 0);
  void *object = stale();
  errno = ENOTTY;
  touch(object);
  CHECK_EQ(*(volatile int *)&errno, ENOTTY);
  CHECK_EQ(dup(STDIN_FILENO), lowest);
  CHECK(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
}

/* Puts the file that the argument names where this process's log would go. */
SCENARIO(log_is_taken) {
  char log[32];
  snprintf(log, sizeof log, "log.%d", getpid());
  CHECK_EQ(rename(next_word(), log), 0);
  touch(stale());
}

SCENARIO(with_children) {
  for (int i = 0; i < 2; i++) CHECK(WIFSIGNALED(wait_status(start_child(free_twice))));
}

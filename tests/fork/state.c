/* What else must come through a fork unchanged, in the child and in the parent. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fork/ways.h"
#include "support/memory.h"
#include "support/tasks.h"

static char *object;

static void read_object(void) {
  die_reading(object, 8);
}

static void free_and_read_object(void) {
  free(object);
  settle();
  read_object();
}

static void check_dies(pid_t child) {
  const int status = wait_status(child);
  CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

SCENARIO(freed_before) {
  object = dangling(48, 'x');
  check_dies(NEXT_ROW(ways)->start(read_object));
}

SCENARIO(freed_in_child) {
  object = filled(48, 'x');
  check_dies(NEXT_ROW(ways)->start(free_and_read_object));
  CHECK(holds(object, 48, 'x'));
  free(object);
}

static FILE *stream;
static pthread_key_t late_key;
static struct channel holding;
static struct channel forked;

static void *hold_libc_state(void *unused) {
  flockfile(stream);
  CHECK_EQ(pthread_setspecific(late_key, &late_key), 0);
  notify(holding);
  await(forked);
  CHECK(pthread_getspecific(late_key) == &late_key);
  funlockfile(stream);
  return unused;
}

static void use_stream(void) {
  CHECK(fputs("child", stream) >= 0 && fclose(stream) == 0);
}

/* Before any handler runs, glibc's child resets every stream's lock and other threads' keys. */
SCENARIO(libc_internals) {
  holding = open_channel();
  forked = open_channel();
  stream = fopen("/dev/null", "w");
  CHECK(stream != NULL);
  while (late_key < 40) { /* the first 32 are not on the heap */
    CHECK_EQ(pthread_key_create(&late_key, NULL), 0);
  }
  const pthread_t thread = start_thread(hold_libc_state, NULL);
  await(holding);
  CHECK_EQ(wait_status(NEXT_ROW(ways)->start(use_stream)), 0);
  CHECK(ftrylockfile(stream) != 0);
  notify(forked);
  join_thread(thread);
  CHECK_EQ(fclose(stream), 0);
}

static void append(char letter) {
  churn(48, 10);
  object[strlen(object)] = letter;
}

static void before(void) {
  append('b');
}

static void after_in_parent(void) {
  append('p');
}

static void after_in_child(void) {
  append('c');
}

static void check_child_handlers(void) {
  CHECK_EQ(strcmp(object, "bc"), 0);
}

SCENARIO(atfork_handlers) {
  object = filled(48, 0);
  CHECK_EQ(pthread_atfork(before, after_in_parent, after_in_child), 0);
  in_child(check_child_handlers);
  CHECK_EQ(strcmp(object, "bp"), 0);
}

static void allocate_under_stream_locks(UNUSED uint64_t *seed) {
  FILE *file = fopen("/dev/null", "w");
  CHECK(file != NULL && fputs("text", file) >= 0 && fflush(NULL) == 0 && fclose(file) == 0);
}

static void use_heap(void) {
  retire(population(100, 48), 100, 48);
}

static void fork_once(UNUSED uint64_t *seed) {
  in_child(use_heap);
}

SCENARIO(concurrent_forks) {
  start_background(allocate_under_stream_locks);
  start_background(allocate_some);
  start_background(fork_once);
  start_background(fork_once);
  for (int i = 0; i < 30; i++) {
    in_child(use_heap);
  }
  stop_background();
}

static atomic_int forks;

static void fork_now(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  const pid_t child = _Fork();
  if (child == 0) {
    _exit(holds(object, 48, 'x') ? 0 : 1);
  }
  CHECK_EQ(wait_status(child), 0);
  alarm_every(++forks < 50 ? 500 : 0);
}

SCENARIO(handler_interrupts_malloc) {
  object = filled(48, 'x');
  handle(SIGALRM, fork_now, 0);
  alarm_every(500);
  for (uint64_t seed = 1; forks < 50;) {
    allocate_some(&seed);
  }
}

static char *pages;

static bool writable(char *address) {
  return raw_syscall(SYS_rt_sigpending, (long)address, 8, 0, 0) == 0;
}

static void check_protections(void) {
  CHECK(readable(pages) && !writable(pages) && holds(pages, PAGE, 'p'));
  CHECK(!readable(pages + PAGE));
  CHECK(writable(pages + 2 * PAGE));
}

static void check_and_unprotect(void) {
  check_protections();
  CHECK_EQ(mprotect(pages, 2 * PAGE, PROT_READ | PROT_WRITE), 0);
  CHECK(holds(pages, 2 * PAGE, 'p'));
  memset(pages, 0, 2 * PAGE);
}

static void check_with_grandchild(void) {
  in_child(check_and_unprotect);
  check_and_unprotect();
}

/* ALIGNMENT SIZE. Programs also align by hand, inside a plain object. */
SCENARIO(own_mprotect) {
  const size_t alignment = next_number();
  const size_t size = next_number();
  object = aligned_alloc(alignment, size);
  CHECK(object != NULL);
  memset(object, 'p', size);
  pages = object + -(uintptr_t)object % PAGE;
  CHECK(mprotect(pages, PAGE, PROT_READ) == 0 && mprotect(pages + PAGE, PAGE, PROT_NONE) == 0);
  in_child(check_with_grandchild);
  check_and_unprotect();
  free(object);
}

static void check_signal_state(void) {
  sigset_t mask;
  CHECK_EQ(sigprocmask(SIG_BLOCK, NULL, &mask), 0);
  for (int signal = 1; signal < NSIG; signal++) {
    CHECK_EQ(sigismember(&mask, signal), signal == SIGUSR1);
  }
  stack_t stack;
  CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_sp == object && stack.ss_flags == 0);
}

SCENARIO(signal_state) {
  object = use_signal_stack(30 * KIB);
  sigset_t mask;
  CHECK(sigemptyset(&mask) == 0 && sigaddset(&mask, SIGUSR1) == 0);
  CHECK_EQ(sigprocmask(SIG_SETMASK, &mask, NULL), 0);
  CHECK_EQ(wait_status(NEXT_ROW(ways)->start(check_signal_state)), 0);
  check_signal_state();
}

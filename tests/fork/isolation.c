/* The child gets a true copy of the heap, and from then on neither process reaches the other. */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fork/ways.h"
#include "support/memory.h"
#include "support/tasks.h"

enum { OBJECTS = 1200 };

static struct {
  char *start;
  size_t size;
  bool live;
} objects[OBJECTS];
static int generation; /* decides what the live objects hold */
static const struct way *way;
static bool threaded;
static int descendants;
static struct channel parent_wrote;

static void write_generation(int next) {
  generation = next;
  for (size_t i = 0; i < OBJECTS; i++) {
    if (objects[i].live) {
      memset(objects[i].start, byte_for(i + generation), objects[i].size);
    }
  }
}

static void check_generation(void) {
  const bool traps = mode() == MODE_TRAP;
  for (size_t i = 0; i < OBJECTS; i++) {
    if (objects[i].live) {
      CHECK(holds(objects[i].start, objects[i].size, byte_for(i + generation)));
    } else if (traps) {
      CHECK(!readable(objects[i].start) && !readable(objects[i].start + objects[i].size - 1));
    }
  }
}

static void free_every(size_t step) {
  for (size_t i = 0; i < OBJECTS; i += step) {
    if (objects[i].live) {
      free(objects[i].start);
      objects[i].live = false;
    }
  }
}

static void build_heap(void) {
  uint64_t seed = 1;
  for (size_t i = 0; i < OBJECTS; i++) {
    objects[i].size = 1 + random_below(&seed, i % 200 == 1 ? MIB : i % 20 == 1 ? 40000 : 300);
    objects[i].start = filled(objects[i].size, 0);
    objects[i].live = true;
  }
  free_every(7);
  write_generation(1);
}

static void fork_and_compare(void);

static void be_child(void) {
  await(parent_wrote);
  check_generation();
  write_generation(generation + 10);
  if (way->prepares_libc || !threaded) {
    free_every(3);
    retire(population(500, 100), 500, 100);
  }
  if (descendants-- > 0) {
    fork_and_compare();
  }
  check_generation();
}

static void fork_and_compare(void) {
  const pid_t child = way->start(be_child);
  check_generation();
  write_generation(generation + 1);
  free_every(5);
  char **newer = population(500, 100);
  notify(parent_wrote);
  CHECK_EQ(wait_status(child), 0);
  check_generation();
  retire(newer, 500, 100);
}

static void with_threads(void) {
  threaded = true;
  start_background(allocate_some);
  start_background(allocate_some);
  for (int i = 0; i < 3; i++) {
    fork_and_compare();
  }
  stop_background();
}

static void with_grandchildren(void) {
  descendants = 2;
  fork_and_compare();
}

static void fork_in_handler(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  fork_and_compare();
}

static void in_handler(void) {
  handle(SIGUSR1, fork_in_handler, SA_ONSTACK);
  CHECK_EQ(raise(SIGUSR1), 0);
}

/* These stacks are small enough to lie in a shared slab. */
static void on_signal_stack(void) {
  use_signal_stack(31 * KIB);
  in_handler();
}

static void on_coroutine_stack(void) {
  on_heap_stack(fork_and_compare, 24 * KIB);
}

static void *fork_in_thread(void *unused) {
  fork_and_compare();
  return unused;
}

static void on_thread_stack(void) {
  threaded = true;
  join_thread(start_thread_on(filled(31 * KIB, 0), 31 * KIB, fork_in_thread, NULL));
}

static void without_descriptors(void) {
  set_limit(RLIMIT_NOFILE, 0);
  with_threads();
}

static void in_jail(void) {
  enter_jail();
  with_threads();
}

static void with_signals_blocked(void) {
  sigset_t all;
  CHECK(sigfillset(&all) == 0 && sigprocmask(SIG_SETMASK, &all, NULL) == 0);
  with_threads();
}

/* WAY SETTING */
SCENARIO(isolation) {
  static const struct {
    const char *name;
    void (*run)(void);
  } settings[] = {
      {"plain", fork_and_compare},
      {"threads", with_threads},
      {"grandchildren", with_grandchildren},
      {"handler", in_handler},
      {"signal_stack", on_signal_stack},
      {"coroutine_stack", on_coroutine_stack},
      {"thread_stack", on_thread_stack},
      {"no_descriptors", without_descriptors},
      {"jail", in_jail},
      {"signals_blocked", with_signals_blocked},
  };
  way = NEXT_ROW(ways);
  parent_wrote = open_channel();
  build_heap();
  NEXT_ROW(settings)->run();
}

static void scribble(void) {
  write_generation(99);
  free_every(1);
}

/* The child may crash. */
SCENARIO(unseen_fork) {
  build_heap();
  const pid_t child = (pid_t)raw_syscall(SYS_fork, 0, 0, 0, 0);
  CHECK(child >= 0);
  if (child == 0) {
    scribble();
    _exit(0);
  }
  wait_status(child);
  check_generation();
  in_child(scribble);
  check_generation();
}

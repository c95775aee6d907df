/* on_error=continue: dangling accesses are logged once for each site, and go on. */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/memory.h"
#include "support/tasks.h"

/* Each is one site, whoever calls it. */
static NOINLINE int peek(const char *byte) {
  return *(const volatile char *)byte;
}

static NOINLINE void poke(char *byte, int value) {
  *(volatile char *)byte = (char)value;
}

static char *revoked(size_t size, int byte) {
  char *object = dangling(size, byte);
  settle();
  CHECK(!readable(object));
  announce(object);
  return object;
}

static char *shared;

SCENARIO(read_and_write) {
  const size_t size = next_number();
  char *object = revoked(size, 'o');
  for (size_t i = 0; i < 20; i++) {
    CHECK_EQ(peek(object + (8 + i * 4001) % size), 'o');
    churn(size, 1);
  }
  for (int value = 0; value < 20; value++) {
    poke(object + 9, value);
    CHECK_EQ(peek(object + 9), value);
    CHECK(!readable(object));
  }
}

SCENARIO(page_aligned) {
  char *object = aligned_alloc(PAGE, 2 * PAGE);
  CHECK(object != NULL);
  memset(object, 'a', 2 * PAGE);
  free(object);
  announce(object);
  CHECK_EQ(peek(object + 8), 'a');
  CHECK_EQ(peek(object + PAGE), 'a');
  CHECK(!readable(object));
}

SCENARIO(moved_by_realloc) {
  const size_t size = next_number();
  char *old = filled(size, 'o');
  char *moved = realloc(old, 64 * size);
  CHECK(moved != NULL && moved != old);
  announce(old);
  poke(moved + 8, 'n');
  CHECK_EQ(peek(old + 8), 'o');
}

SCENARIO(writes_reach_no_neighbour) {
  char **before = population(2000, 48);
  char *object = revoked(48, 'o');
  char **after = population(2000, 48);
  for (size_t i = 0; i < 48; i++) {
    poke(object + i, 0);
  }
  retire(before, 2000, 48);
  retire(after, 2000, 48);
}

/* The instruction has two operands, and repeats. */
SCENARIO(copy_between) {
  const size_t size = next_number();
  char *from = revoked(size, 'f');
  char *to = revoked(size, 't');
  char *source = from;
  char *target = to;
  size_t count = size - 1;
  __asm__ volatile("rep movsb" : "+S"(source), "+D"(target), "+c"(count) : : "memory");
  CHECK(count == 0 && source == from + size - 1 && target == to + size - 1);
  CHECK(peek(to) == 'f' && peek(to + size - 2) == 'f' && peek(to + size - 1) == 't');
  CHECK(!readable(from) && !readable(to));
}

/* However many of libc's instructions fault, each call is one site. */
SCENARIO(string_functions) {
  const size_t size = next_number();
  char *from = revoked(size, 'f');
  char *to = revoked(size, 't');
  char *live = filled(size, 'l');
  memset(from, 's', size / 2);
  memcpy(to, from, size);
  memcpy(live, to, size);
  CHECK(holds(live, size / 2, 's') && holds(live + size / 2, size / 2, 'f'));
}

SCENARIO(bad_frees) {
  char *live = filled(48, 'l');
  char *object = revoked(48, 'o');
  for (volatile int i = 0; i < 3; i++) {
    free(object);
    free(live + 16);
  }
  CHECK(holds(live, 48, 'l') && protection_of(live) == OSCAR_SHADOWED);
  CHECK_EQ(peek(object), 'o');
}

/* ---- The bound ---- */

SCENARIO(let_go) {
  const size_t size = next_number();
  char *neighbour = filled(size, 'n'); /* keeps the view, and so the history */
  char *object = revoked(size, 'o');
  CHECK_EQ(peek(object), 'o');
  churn(size, next_number());
  settle();
  CHECK(holds(neighbour, size, 'n'));
  say("read %d\n", peek(object));
}

SCENARIO(bounded) {
  const size_t size = next_number();
  const size_t count = next_number();
  churn(size, count);
  const size_t before = footprint();
  const size_t mappings = mapping_count();
  churn(size, 4 * count);
  CHECK_LE(footprint(), before + MIB);
  CHECK_LE(mapping_count(), mappings + 16);
}

/* Each of these takes a mapping while it lingers. */
SCENARIO(mappings_come_first) {
  if (mapping_limit() > 100000) {
    skip("vm.max_map_count has been raised");
  }
  for (size_t left = mapping_limit() / 2; left > 0; left--) {
    free(malloc(36 * KIB));
  }
  CHECK_EQ(stats().fallbacks, 0);
  shared = revoked(36 * KIB, 'o');
  CHECK_EQ(peek(shared), 'o');
}

/* A lingering object may hold the only pointer to a quarantined one. */
static NOINLINE void bury_pointer(size_t size, uintptr_t *hidden) {
  char **holder = (char **)filled(size, 0);
  char *target = filled(48, 't');
  *hidden = ~(uintptr_t)target;
  holder[size / sizeof *holder - 1] = target;
  free(target);
  free(holder);
  shared = (char *)holder;
}

SCENARIO(swept) {
  const size_t size = next_number();
  uintptr_t hidden = 0;
  bury_pointer(size, &hidden);
  for (int round = 0; round < 4; round++) {
    CHECK_EQ(sweep(), 0);
    for (int i = 0; i < 5000; i++) {
      char *object = filled(48, 'n');
      CHECK(~(uintptr_t)object != hidden);
      free(object);
    }
  }
  CHECK(!readable(shared));
}

/* ---- Threads and children ---- */

enum { THREADS = 4, ROUNDS = 500 };

static void *count_up(void *object) {
  for (int i = 0; i < ROUNDS; i++) {
    atomic_fetch_add((atomic_int *)object, 1);
  }
  return NULL;
}

SCENARIO(threads) {
  char *object = revoked(48, 0);
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) {
    threads[i] = start_thread(count_up, object);
  }
  for (size_t i = 0; i < THREADS; i++) {
    join_thread(threads[i]);
  }
  CHECK_EQ(*(volatile int *)object, THREADS * ROUNDS);
  CHECK(!readable(object));
}

static char *_Atomic watched;
static atomic_size_t looks;

static void watch(uint64_t *seed UNUSED) {
  CHECK_EQ(peek(watched), 'w');
  looks++;
}

SCENARIO(read_during_free) {
  const size_t size = next_number();
  watched = filled(size, 'w');
  start_background(watch);
  for (long end = now_ms() + 300; now_ms() < end;) {
    for (size_t seen = looks; looks < seen + 2;) {
    }
    free(watched);
    for (size_t seen = looks; looks < seen + 2;) {
    }
    watched = filled(size, 'w');
  }
  stop_background();
}

static void read_shared(void) {
  CHECK(!readable(shared));
  CHECK_EQ(peek(shared), 'o');
  poke(shared, 'c');
  CHECK_EQ(peek(shared), 'c');
  CHECK(!readable(shared));
}

SCENARIO(forked) {
  shared = revoked(next_number(), 'o');
  CHECK_EQ(peek(shared), 'o');
  in_child(read_shared);
  CHECK_EQ(peek(shared), 'o');
}

static void read_watched(void) {
  CHECK(!readable(watched));
  CHECK_EQ(peek(watched), 'w');
}

SCENARIO(stopped_while_stepping) {
  watched = revoked(48, 'w');
  CHECK_EQ(peek(watched), 'w');
  start_background(watch);
  start_background(watch);
  for (int i = 0; i < 20; i++) {
    in_child(read_watched);
    CHECK_EQ(sweep(), 0);
  }
  stop_background();
}

/* A report of a call looks at the object's bytes while another thread is stepping. */
SCENARIO(reports_cross) {
  watched = revoked(48, 'w');
  CHECK_EQ(peek(watched), 'w');
  start_background(watch);
  start_background(watch);
  sleep_ms(10);
  const long began = now_ms();
  free(watched);
  free(watched);
  free(watched);
  stop_background();
  CHECK_LE(now_ms() - began, 10000);
}

/* ---- Signals ---- */

static atomic_int handled;

static void peek_in_handler(int signal UNUSED, siginfo_t *info UNUSED, void *context UNUSED) {
  CHECK_EQ(peek(shared), 'o');
  handled++;
}

SCENARIO(interrupted) {
  shared = revoked(48, 'o');
  handle(SIGALRM, peek_in_handler, SA_RESTART);
  alarm_every(500);
  while (handled < 300) {
    CHECK_EQ(peek(shared), 'o');
  }
  alarm_every(0);
  sigset_t mask;
  CHECK_EQ(sigprocmask(SIG_BLOCK, NULL, &mask), 0);
  CHECK(sigisemptyset(&mask));
}

SCENARIO(all_blocked) {
  shared = revoked(48, 'o');
  handle(SIGUSR1, peek_in_handler, 0);
  sigset_t mask;
  CHECK(sigfillset(&mask) == 0 && sigprocmask(SIG_SETMASK, &mask, NULL) == 0);
  CHECK_EQ(peek(shared), 'o');
  CHECK(raise(SIGUSR1) == 0 && handled == 0);
  CHECK(sigdelset(&mask, SIGUSR1) == 0 && sigsuspend(&mask) == -1 && handled == 1);
  CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, SIGTRAP));
}

static void count_signal(int signal UNUSED, siginfo_t *info UNUSED, void *context UNUSED) {
  handled++;
}

SCENARIO(own_trap) {
  shared = revoked(48, 'o');
  handle(SIGTRAP, count_signal, 0);
  CHECK(peek(shared) == 'o' && handled == 0);
  __asm__ volatile("int3");
  CHECK(raise(SIGTRAP) == 0 && handled == 2);
  CHECK(signal(SIGTRAP, SIG_DFL) != SIG_ERR && peek(shared) == 'o');
  __asm__ volatile("int3");
}

static sigjmp_buf escape;

static void jump_out(int signal UNUSED, siginfo_t *info, void *context UNUSED) {
  CHECK(info->si_addr == watched);
  siglongjmp(escape, 1);
}

/* One instruction reads a freed object, and then runs into a page of the program's own. */
SCENARIO(own_fault) {
  const size_t before = next_number();
  char *pages = map_pages(2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE);
  watched = pages + PAGE;
  CHECK_EQ(mprotect(watched, PAGE, PROT_NONE), 0);
  shared = revoked(48, 'o');
  handle(SIGSEGV, jump_out, 0);
  if (sigsetjmp(escape, 1) == 0) {
    char *source = shared;
    char *target = watched - before;
    size_t count = 48;
    __asm__ volatile("rep movsb" : "+S"(source), "+D"(target), "+c"(count) : : "memory");
    fail("the copy should have faulted", __FILE__, __LINE__);
  }
  CHECK(holds(watched - before, before, 'o') && !readable(shared));
  CHECK_EQ(sweep(), 0);
  CHECK(signal(SIGSEGV, SIG_DFL) != SIG_ERR);
  poke(watched, 0);
}

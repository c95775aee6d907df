/* Which objects a safe block protects, and that they stay protected. */
#include <errno.h>
#include <oscar/safe_block.h>
#include <setjmp.h>
#include <sys/wait.h>
#include <unistd.h>

#include "blocks/probes.h"
#include "heap/entry_points.h"
#include "support/tasks.h"

/* SIZE */
SCENARIO(freed_inside) {
  const size_t size = next_number();
  OSCAR_SAFE_BLOCK_ENTER();
  die_reading(dangling(size, 'b'), 8);
}

/* SIZE */
SCENARIO(freed_outside) {
  const size_t size = next_number();
  churn(size, 10); /* so that the fast path has slots to offer */
  char *object = made_in_block(size);
  CHECK(holds(object, size, 'b'));
  free(object);
  churn(size, 10);
  die_writing(object, 8);
}

static void *release(void *object) {
  free(object);
  return NULL;
}

SCENARIO(freed_by_another_thread) {
  char *object = made_in_block(48);
  join_thread(start_thread(release, object));
  die_reading(object, 8);
}

SCENARIO(every_entry_point) {
  static const size_t sizes[] = {1, 48, 600, 9000, 50000, LARGE};
  for (size_t i = 0; i < COUNT(allocators) * COUNT(sizes); i++) {
    const size_t size = sizes[i % COUNT(sizes)];
    churn(size, 2);
    OSCAR_SAFE_BLOCK_ENTER();
    void *object = allocators[i / COUNT(sizes)].allocate(size);
    OSCAR_SAFE_BLOCK_EXIT();
    CHECK(traps_at_once(object));
  }
}

SCENARIO(kept_through_realloc) {
  static const size_t sizes[] = {40, 100, 5000, 40000, LARGE, 8 * MIB, 20000, 48};
  char *object = made_in_block(48);
  for (size_t i = 0; i < COUNT(sizes); i++) {
    char *old = object;
    object = realloc(old, sizes[i]);
    CHECK(object != NULL && holds(object, 40, 'b'));
    CHECK_EQ(protection_of(object), OSCAR_SHADOWED);
    CHECK(object == old || !readable(old));
  }
  OSCAR_SAFE_BLOCK_ENTER();
  OSCAR_EXEMPT(object = realloc(object, 3000));
  OSCAR_SAFE_BLOCK_EXIT();
  CHECK(traps_at_once(object));
}

SCENARIO(gained_through_realloc) {
  for (size_t size = 48; size < MIB; size *= 20) {
    char *object = filled(size, 'o');
    OSCAR_SAFE_BLOCK_ENTER();
    object = realloc(object, size - 1);
    OSCAR_SAFE_BLOCK_EXIT();
    CHECK(object != NULL && holds(object, size - 1, 'o') && traps_at_once(object));
  }
}

SCENARIO(nesting) {
  errno = EDOM;
  OSCAR_SAFE_BLOCK_ENTER();
  OSCAR_SAFE_BLOCK_EXIT();
  CHECK_EQ(errno, EDOM);
  CHECK(!in_block());
  char *outer = filled(48, 'o');
  for (int depth = 0; depth < 100000; depth++) OSCAR_SAFE_BLOCK_ENTER();
  free(outer); /* must not open the fast path */
  for (int depth = 1; depth < 100000; depth++) OSCAR_SAFE_BLOCK_EXIT();
  CHECK(in_block());
  OSCAR_SAFE_BLOCK_EXIT();
  CHECK(!in_block());
}

static bool in_own_block(void) {
  OSCAR_SAFE_BLOCK_ENTER();
  const bool inside = in_block();
  OSCAR_SAFE_BLOCK_EXIT();
  return inside;
}

static bool returns_from_exempt(void) {
  OSCAR_EXEMPT(return in_block());
  return true;
}

SCENARIO(exempt) {
  OSCAR_EXEMPT(CHECK(!in_block()));
  OSCAR_SAFE_BLOCK_ENTER();
  OSCAR_SAFE_BLOCK_ENTER();
  OSCAR_EXEMPT(CHECK(!in_block()), CHECK(in_own_block()), CHECK(!in_block()));
  OSCAR_EXEMPT(OSCAR_EXEMPT(CHECK(!in_block())); CHECK(!in_block()));
  CHECK(in_block());
  CHECK(!returns_from_exempt() && in_block());
  int rounds = 0;
  for (; rounds < 5; rounds++) OSCAR_EXEMPT(if (rounds == 2) break);
  CHECK(rounds == 2 && in_block());
  OSCAR_SAFE_BLOCK_EXIT();
  OSCAR_SAFE_BLOCK_EXIT();
  CHECK(!in_block());
}

SCENARIO(unbalanced) {
  OSCAR_SAFE_BLOCK_ENTER();
  OSCAR_SAFE_BLOCK_EXIT();
  OSCAR_SAFE_BLOCK_EXIT();
}

SCENARIO(ignored) {
  OSCAR_SAFE_BLOCK_ENTER();
  CHECK(!in_block());
  OSCAR_SAFE_BLOCK_EXIT();
}

SCENARIO(copy_out) {
  char *object = made_in_block(100);
  OSCAR_SAFE_BLOCK_ENTER();
  char *copy = oscar_copy_out(object + 10, 50);
  OSCAR_SAFE_BLOCK_EXIT();
  free(object);
  CHECK(copy != NULL && holds(copy, 50, 'b'));
  CHECK(mode() == MODE_NONE || mode() == MODE_TRAP || !traps_at_once(copy));
  volatile size_t too_much = PTRDIFF_MAX;
  CHECK(oscar_copy_out("", too_much) == NULL && errno == ENOMEM);
}

static void *end_inside(void *unused) {
  CHECK(!in_block());
  OSCAR_SAFE_BLOCK_ENTER();
  CHECK(in_block());
  pthread_exit(unused);
}

SCENARIO(per_thread) {
  OSCAR_SAFE_BLOCK_ENTER();
  /* The later threads get the first one's stack and cache. */
  for (int i = 0; i < 3; i++) join_thread(start_thread(end_inside, NULL));
  CHECK(in_block());
}

static char *inherited;

static void check_child(void) {
  CHECK(in_block());
  OSCAR_SAFE_BLOCK_EXIT();
  CHECK(!in_block() && holds(inherited, 48, 'b'));
  memset(inherited, 'c', 48);
  CHECK(traps_at_once(inherited));
}

SCENARIO(through_fork) {
  inherited = made_in_block(48);
  OSCAR_SAFE_BLOCK_ENTER();
  in_child(check_child);
  CHECK(in_block() && holds(inherited, 48, 'b'));
}

static sigjmp_buf landing;
static volatile sig_atomic_t handled;

static void check_outside(int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  CHECK(!in_block() && in_own_block());
  handled++;
  if (signal == SIGUSR2) siglongjmp(landing, 1);
}

/* The signals land anywhere, also within malloc and within the steps of a block. */
SCENARIO(handlers_are_outside) {
  handle(SIGALRM, check_outside, SA_RESTART);
  alarm_every(500);
  while (handled < 100) {
    OSCAR_SAFE_BLOCK_ENTER();
    CHECK(in_block());
    OSCAR_SAFE_BLOCK_EXIT();
    for (int i = 0; i < 100; i++) {
      OSCAR_SAFE_BLOCK_ENTER();
      OSCAR_SAFE_BLOCK_EXIT();
    }
    CHECK(!in_block());
  }
  alarm_every(0);
}

SCENARIO(jumps) {
  const oscar_safe_block_state outside = OSCAR_SAFE_BLOCK_SAVE();
  if (sigsetjmp(landing, 1) == 0) {
    OSCAR_SAFE_BLOCK_ENTER();
    siglongjmp(landing, 1);
  }
  CHECK(in_block());
  const oscar_safe_block_state inside = OSCAR_SAFE_BLOCK_SAVE();
  handle(SIGUSR2, check_outside, 0);
  if (sigsetjmp(landing, 1) == 0) CHECK_EQ(raise(SIGUSR2), -1);
  CHECK(!in_block());
  OSCAR_SAFE_BLOCK_RESTORE(inside);
  CHECK(in_block());
  OSCAR_SAFE_BLOCK_RESTORE(outside);
  CHECK(!in_block());
}

/* Run it with a small shadow_range and recycle=0. */
SCENARIO(falls_back_to_the_quarantine) {
  OSCAR_SAFE_BLOCK_ENTER();
  char *object = NULL;
  do {
    object = filled(48, 'b');
  } while (protection_of(object) == OSCAR_SHADOWED);
  OSCAR_SAFE_BLOCK_EXIT();
  CHECK_EQ(protection_of(object), OSCAR_QUARANTINED);
  char *volatile old = object;
  object = realloc(old, 500);
  CHECK_EQ(protection_of(object), OSCAR_QUARANTINED);
  char *plain = dangling(48, 'p');
  CHECK(filled(48, 'p') == plain);
  CHECK_EQ(sweep(), 0);
  retire(population(10000, 48), 10000, 48);
  CHECK(holds(old, 48, 'b'));
}

/* The plain heap is a root like any other. */
SCENARIO(pointer_in_plain_object) {
  enum { HOLDERS = 2 };
  char **holders[HOLDERS] = {calloc(1, 48), calloc(1, LARGE)};
  CHECK(holders[0] != NULL && holders[1] != NULL);
  OSCAR_SAFE_BLOCK_ENTER();
  for (size_t i = 0; i < HOLDERS; i++) *holders[i] = dangling(LARGE, 'b');
  while (stats().sweeps < 5) {
    const char *object = dangling(LARGE, 'n');
    for (size_t i = 0; i < HOLDERS; i++) CHECK(object != *holders[i]);
  }
  CHECK(stats().recycled > 0);
}

/* Random calls, checked against a record of what must be live. The pool is cut into cells of
 * random sizes, which are dealt out to the threads in turn, so that threads share pages. */
#include "pool/pools.h"
#include "support/tasks.h"

enum { CELLS = 3000, MOST_THREADS = 8, REMEMBERED = 64 };

struct range {
  char *alias;
  size_t size;
};

static struct cell {
  char *start;
  size_t room;
  char *canonical;
  struct range live;
  int byte;
} cells[CELLS];

static struct player {
  size_t first_cell;
  uint64_t seed;
  struct range dead[REMEMBERED];
} players[MOST_THREADS];

static size_t thread_count;
static size_t steps;

static void check_cell(const struct cell *cell) {
  if (cell->live.alias == NULL) {
    CHECK(oscar_shadow_of(cell->start + cell->room / 2) == NULL);
    return;
  }
  check_live(cell->live.alias, cell->canonical, cell->live.size);
  CHECK(holds(cell->live.alias, cell->live.size, cell->byte));
  CHECK(holds(cell->canonical, cell->live.size, cell->byte));
}

static void fill_cell(struct cell *cell, uint64_t *seed) {
  const size_t offset = random_below(seed, 2) == 0 ? 0 : random_below(seed, cell->room);
  const size_t most = cell->room - offset;
  cell->canonical = cell->start + offset;
  cell->live.size = random_below(seed, 2) == 0 ? most : 1 + random_below(seed, most);
  cell->byte = byte_for(random_below(seed, 1000));
  cell->live.alias = shadow_filled(cell->canonical, cell->live.size, cell->byte);
}

static void empty_cell(struct cell *cell, struct player *player) {
  if (random_below(&player->seed, 4) == 0) {
    CHECK_EQ(oscar_unshadow_range(cell->start, cell->room), 0);
  } else {
    unshadow(cell->live.alias, cell->canonical);
  }
  check_dead(cell->live.alias, cell->live.size);
  player->dead[random_below(&player->seed, REMEMBERED)] = cell->live;
  cell->live.alias = NULL;
}

static void *play(void *argument) {
  struct player *player = argument;
  for (size_t step = 0; step < steps; step++) {
    /* Half of the steps go to a few hot cells. */
    const size_t choices = random_below(&player->seed, 2) == 0 ? 8 : CELLS / thread_count;
    struct cell *cell =
        &cells[player->first_cell + thread_count * random_below(&player->seed, choices)];
    check_cell(cell);
    if (cell->live.alias == NULL) {
      fill_cell(cell, &player->seed);
    } else {
      empty_cell(cell, player);
    }
    /* A sweep sees these pointers, so their addresses must never be recycled. */
    const struct range old = player->dead[step % REMEMBERED];
    if (old.alias != NULL) {
      check_dead(old.alias, 1);
    }
    if (random_below(&player->seed, 4000) == 0) {
      sweep();
    }
  }
  return NULL;
}

static void check_cells(void) {
  for (size_t i = 0; i < CELLS; i++) {
    check_cell(&cells[i]);
  }
}

/* SEED THREADS STEPS */
SCENARIO(model) {
  uint64_t seed = next_number();
  thread_count = next_number();
  steps = next_number();
  CHECK(thread_count >= 1 && thread_count <= MOST_THREADS);

  size_t total = 0;
  for (size_t i = 0; i < CELLS; i++) {
    const size_t kind = random_below(&seed, 100);
    cells[i].room = 1 + random_below(&seed, kind < 80 ? 300 : kind < 98 ? 10000 : 600000);
    total += cells[i].room;
  }
  char *next = new_pool(total);
  for (size_t i = 0; i < CELLS; i++) {
    cells[i].start = next;
    next += cells[i].room;
  }

  pthread_t threads[MOST_THREADS];
  for (size_t i = 0; i < thread_count; i++) {
    players[i] = (struct player){.first_cell = i, .seed = seed + i};
    threads[i] = start_thread(play, &players[i]);
  }
  for (size_t i = 0; i < thread_count; i++) {
    join_thread(threads[i]);
  }
  in_child(check_cells);
  check_cells();
}

static char *_Atomic mailboxes[64];
static char *slots;
static atomic_size_t slots_used;

static void pass_a_shadow(uint64_t *seed) {
  static _Thread_local char *spare;
  if (spare == NULL) {
    spare = slots + slots_used++ * 48;
  }
  char *taken = atomic_exchange(&mailboxes[random_below(seed, COUNT(mailboxes))],
                                shadow_filled(spare, 48, 'm'));
  spare = NULL;
  if (taken != NULL) {
    CHECK(holds(taken, 48, 'm'));
    spare = oscar_unshadow(taken);
    CHECK(spare != NULL);
    check_dead(taken, 48);
  }
}

/* Threads revoke each other's shadows, all in one page. */
SCENARIO(handoff) {
  slots = new_pool(PAGE);
  for (int i = 0; i < 3; i++) {
    start_background(pass_a_shadow);
  }
  uint64_t seed = 99;
  for (int i = 0; i < 5000; i++) {
    pass_a_shadow(&seed);
  }
  stop_background();
}

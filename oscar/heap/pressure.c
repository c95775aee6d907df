#include "heap/pressure.h"

#include "base/options.h"
#include "base/os.h"
#include "heap/arena.h"
#include "heap/private_slab.h"
#include "report/counters.h"
#include "shadow/mark.h"
#include "shadow/quota.h"
#include "threads/world.h"

/* Below these, the fixed cost of a sweep outweighs what it gains. */
#define QUARANTINE_MIN (2 * MIB)
#define QUARANTINE_PER_SLEEPER (64 * KIB)
#define QUARANTINE_PER_RUNNER (8 * MIB) /* which must be signalled, and then stands idle */
#define QUARANTINE_MIN_MAX (64 * MIB)
#define IDLE_QUARANTINE_MIN (16 * MIB)
#define VIEW_WASTE_MIN MIB

#define IDLE_QUARANTINE_MAX (256 * MIB)
enum { IDLE_NANOSECONDS_PER_BYTE = 32, SWEEPS_PER_ROUND = 64, ROUNDS_MAX = 3 };

/* What a dead shadow costs while its view is pinned: a page-table entry and an entry of ours. */
#define DEAD_SHADOW_BYTES (sizeof(uint64_t) + sizeof(struct entry))

_Atomic unsigned pressure;
_Atomic size_t pressure_pool_waste;
static _Atomic size_t freed; /* since the last sweep */
static _Atomic size_t unreleased_bytes, outside_slabs;

static _Atomic uint64_t last_sweep; /* or the start */

static void raise_flag(unsigned flag) {
  if (!(RELAXED_LOAD(pressure) & flag)) pressure |= flag;
}

/* What a sweep would have to read. */
static size_t live_bytes(void) {
  size_t slabs = private_slabs_used_bytes() + shared_slabs_bytes();
  size_t dead = RELAXED_LOAD(freed) + RELAXED_LOAD(unreleased_bytes);
  return slabs - min_size(dead, slabs) + RELAXED_LOAD(outside_slabs);
}

size_t pressure_threshold(void) {
  size_t share =
      (live_bytes() + RELAXED_LOAD(unreleased_bytes)) / 100 * oscar_options.sweep_percent;
  struct world_census threads = world_census();
  /* A process that keeps sweeping is one for which a few more MiB buy the most time. */
  size_t rounds = min_size(RELAXED_LOAD(counters.sweeps) / SWEEPS_PER_ROUND, ROUNDS_MAX);
  size_t least = QUARANTINE_MIN * (1 + rounds) + threads.asleep * QUARANTINE_PER_SLEEPER +
                 threads.running * QUARANTINE_PER_RUNNER;
  return max_size(share, min_size(least, QUARANTINE_MIN_MAX));
}

void pressure_check_quarantine(bool failed) {
  size_t bytes = RELAXED_LOAD(freed);
  if (failed ? bytes : bytes >= pressure_threshold()) raise_flag(PRESSURE_QUARANTINE);
}

/* Usually a sweep waits until the heap would grow. But a program may free most of its memory and
 * then allocate nothing for hours. One that does so just before it exits gains nothing from a
 * sweep, so the time that it has run must pay for this one, unless the amount is great. */
void pressure_note_freed(size_t bytes) {
  size_t total = atomic_fetch_add(&freed, bytes) + bytes;
  if (total < IDLE_QUARANTINE_MIN || total < 2 * live_bytes()) return;
  if (total >= IDLE_QUARANTINE_MAX ||
      os_now() - RELAXED_LOAD(last_sweep) > total * IDLE_NANOSECONDS_PER_BYTE) {
    pressure_check_quarantine(false);
  }
}

void pressure_note_unrevoked(size_t bytes) {
  /* free has no way to fail. */
  if (oscar_options.require == REQUIRE_TRAP) {
    os_fatal(
        "require=trap, but there are no mappings to spare for revoking a shadow (see "
        "vm.max_map_count)",
        0);
  }
  counters.unrevoked++;
  report_notice(NOTICE_UNREVOKED);
  freed += bytes;
  pressure_check_quarantine(false);
}

void pressure_check_addresses(void) {
  if (mark_under_pressure()) raise_flag(PRESSURE_ADDRESSES | PRESSURE_VIEWS);
}

void pressure_check_views(bool failed) {
  if (!oscar_options.recycle) return;
  pressure_check_addresses();
  size_t waste = RELAXED_LOAD(pressure_pool_waste);
  for (size_t i = 0; i < ARENA_COUNT; i++) waste += RELAXED_LOAD(arenas[i].waste);
  size_t allowed = max_size(VIEW_WASTE_MIN, live_bytes() / 16) / DEAD_SHADOW_BYTES;
  if (quota_is_tight()) allowed /= 4;
  if (failed) allowed /= 64;
  if (waste >= allowed) raise_flag(PRESSURE_VIEWS);
}

void pressure_note_sweep(size_t outside_bytes, size_t unreleased) {
  last_sweep = os_now();
  freed = 0;
  outside_slabs = outside_bytes;
  unreleased_bytes = unreleased;
}

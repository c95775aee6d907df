#include "heap/collector.h"

#include <string.h>

#include "base/options.h"
#include "base/os.h"
#include "heap/cache.h"
#include "heap/large.h"
#include "heap/private_slab.h"
#include "heap/quarantine.h"
#include "heap/recycle.h"
#include "heap/resident.h"
#include "heap/shared_slab.h"
#include "report/counters.h"
#include "shadow/mark.h"
#include "sweep/foreign.h"
#include "sweep/roots.h"
#include "sweep/scan.h"
#include "sweep/workers.h"
#include "threads/self.h"
#include "threads/world.h"

#define PATIENCE ((uint64_t)1500000000)
enum { FAILURES_BEFORE_NOTICE = 8, REST_FACTOR = 16, UNITS_PER_JOB = 64 };

struct sweep {
  unsigned reasons;
  bool trim;
  uintptr_t late_write;
};

static bool started;
static size_t last_followed;    /* bytes that the last sweep reached only through freed objects */
static _Atomic bool cut_is_due; /* those were too many, for the first time in a row */
static const struct sweep_client *_Atomic client;
static unsigned failures; /* in a row */
static _Atomic uint64_t rest_until;

void collector_start(void) {
  roots_start();
  world_start();
  pressure_note_sweep(0, 0);
  started = true;
}

void collector_attach(const struct sweep_client *attached) {
  client = attached;
}

static size_t private_jobs(void) {
  return divide_up(units_span / UNIT, UNITS_PER_JOB);
}

static void scan_job(size_t job) {
  if (job >= private_jobs()) {
    recycle_scan_slab(job - private_jobs());
    return;
  }
  size_t end = min_size((job + 1) * UNITS_PER_JOB, units_span / UNIT);
  for (size_t unit = job * UNITS_PER_JOB; unit < end; unit++) quarantine_scan_unit(unit);
}

/* A freed object keeps its links. So one stale pointer to a node of a queue would keep every node
 * that is ever queued after it. When two sweeps in a row keep too much, the second follows chains
 * only so far, and wipes the objects at which it stops. What live memory points to is never wiped.
 */
static void follow_reached(void) {
  size_t direct = scan_reached_count(), followed = 0, allowed = pressure_threshold() / 2;
  bool cutting = last_followed > allowed && foreign_saw_all() && !scan_overflowed();
  for (size_t i = 0; i < scan_reached_count(); i++) {
    struct reached object = scan_reached(i);
    if (i >= direct) followed += object.end - object.start;
    if (!object.plain) {
      foreign_scan(object.start, object.end);
      workers_run(NULL, 0, 0);
    } else if (cutting && followed > allowed / 4) {
      memset((void *)object.start, 0, object.end - object.start);
    } else {
      scan_range(object.start, object.end);
    }
  }
  cut_is_due = followed > allowed && last_followed <= allowed;
  last_followed = followed;
}

static bool scan_everything(void) {
  resident_make_room();
  foreign_begin();
  roots_scan();
  large_scan();
  if (client) client->scan();
  recycle_scan_private_views();
  quarantine_scan_foreign();
  workers_run(scan_job, private_jobs() + shared_slab_count(),
              private_slabs_bytes() + shared_slabs_bytes());
  follow_reached();
  return foreign_end() && !scan_overflowed();
}

static long sweep_stopped_world(void *argument) {
  struct sweep *sweep = argument;
  sweep->reasons |= pressure;
  bool reuse = sweep->reasons & PRESSURE_VIEWS, addresses = sweep->reasons & PRESSURE_ADDRESSES;
  size_t held = recycle_begin();
  if (addresses) mark_drop_history();
  bool shadows = reuse || held;
  scan_begin(shadows);
  scan_expect(quarantine_begin() + held);
  bool complete = scan_everything();

  struct quarantine_outcome outcome = quarantine_end(complete);
  if (shadows) held = recycle_end(complete, reuse);

  if (complete && addresses) {
    mark_recycle();
  } else if (shadows) {
    mark_forget_seen();
  }
  /* After the chunks, as it retires views whose chunks this scan did not mark. */
  if (shadows && client) client->finish(complete && reuse);
  scan_end();
  sweep->late_write = outcome.late_write;
  if (!complete) return false;

  counters.failed_frees = outcome.kept_objects + held;
  caches_strip();
  private_slabs_relist();
  pressure_note_sweep(foreign_bytes(), outcome.kept_bytes);
  private_slabs_return(sweep->trim ? 0 : 2 * pressure_threshold());
  pressure = 0;
  return true;
}

static void account(bool complete, uint64_t began) {
  uint64_t now = os_now(), pause = (now - began) / 1000;
  counters.pause_total_us += pause;
  counters.pause_max_us = max_size(counters.pause_max_us, pause);
  if (complete) {
    counters.sweeps++;
    failures = 0;
    rest_until = 0;
    return;
  }
  counters.failed_sweeps++;
  pressure = 0;
  rest_until = now + (now - began) * min_size(++failures, REST_FACTOR);
  if (failures == FAILURES_BEFORE_NOTICE) report_notice(NOTICE_SWEEPS_FAIL);
}

static bool run(struct sweep sweep, bool forced) {
  /* A vfork child would take its parent's threads for dead. */
  if (!started || self.depth || os_in_borrowed_memory()) return false;
  long complete = true; /* by another thread, while this one waited */
  world_lock();
  if (forced || pressure) {
    uint64_t began = os_now();
    if (!world_run(sweep_stopped_world, &sweep, PATIENCE, &complete)) complete = false;
    account(complete, began);
  }
  world_unlock();
  report_flush();
  if (sweep.late_write)
    report_late_write(sweep.late_write, private_slab_describe(sweep.late_write));
  return complete;
}

static bool run_if_due(void) {
  if (RELAXED_LOAD(rest_until) && os_now() < RELAXED_LOAD(rest_until)) {
    pressure = 0;
    return false;
  }
  return run((struct sweep){0}, false);
}

/* A program that is out of memory may free nothing more, so the sweep that cuts can't wait. */
bool collector_await(void) {
  return cut_is_due ? collector_force(false) : run_if_due() || cut_is_due;
}

void collector_relieve(void) {
  if (!world_is_busy()) run_if_due();
}

bool collector_force(bool trim) {
  return run((struct sweep){.trim = trim}, true);
}

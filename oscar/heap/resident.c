#include "heap/resident.h"

#include <sys/resource.h>
#include <time.h>

#include "base/lock.h"
#include "base/os.h"
#include "heap/shared_slab.h"
#include "report/counters.h"
#include "shadow/view.h"
#include "threads/waking.h"

/* A fault maps the pages around it too. */
#define FAULT_BYTES (16 * PAGE)
#define CALL_BYTES (8 * FAULT_BYTES) /* a guess at how far RSS may grow between two calls */
#define TICK_BYTES (256 * MIB)       /* and between two ticks, in two threads that only fault */
enum { TICK_NANOSECONDS = 1000000, CALLS_MIN = 16, CALLS_DROPPING = 128, CALLS_MAX = 1024 };
enum { RUN_VIEWS = 64, SKIPPED_MAX = 4096, LAPS_MAX = 3 };

THREAD_LOCAL long resident_countdown;
_Atomic bool resident_is_full;

static THREAD_LOCAL int timer = -1;
static size_t last_bytes, last_faults;
static size_t pace = CALLS_MAX; /* calls between two checks, where the limit is not near */
static size_t stride;           /* the most that RSS has lately grown between two checks */
static size_t fixed_bytes;      /* what can't be dropped, as far as is known */
static size_t hand;             /* the chunk to drop next */
static size_t stuck_bytes;      /* the most that had to stay in this lap */

/* ---- Measuring ---- */

/* 0 without /proc. Under `self` it would be 0 once the first thread has ended. */
static size_t read_rss(void) {
  char line[64];
  long file = os_open("/proc/thread-self/statm");
  if (file < 0) return 0;
  long length = OS_TRY(SYS_read, file, line, sizeof line);
  os_close(file);
  size_t pages = 0;
  for (long i = 0, field = 0; i < length && field < 2; i++) {
    field += line[i] == ' ';
    if (field == 1 && line[i] != ' ') pages = pages * 10 + (size_t)(line[i] - '0');
  }
  return pages * PAGE;
}

/* In a chroot, the count of faults gives a bound. */
static size_t measure(void) {
  size_t bytes = read_rss();
  struct rusage usage = {0};
  if (bytes || OS_TRY(SYS_getrusage, RUSAGE_SELF, &usage)) return bytes;
  size_t faults = (size_t)usage.ru_minflt - min_size(last_faults, (size_t)usage.ru_minflt);
  last_faults = (size_t)usage.ru_minflt;
  return last_bytes + faults * FAULT_BYTES;
}

static size_t measure_after_lap(void) {
  size_t bytes = read_rss();
  if (bytes) return bytes;
  struct oscar_stats stats = counters_read();
  return stuck_bytes + stats.heap_bytes - min_size(stats.shared_bytes, stats.heap_bytes);
}

/* ---- Dropping ---- */

/* Under LOCK_MARK. A view that has yet to be used may yet fail to get its addresses. Once it has
 * them, only a sweep can give them to private pages, and a sweep waits for this thread. */
static size_t shared_bytes_at(size_t chunk) {
  const struct view *view = (const struct view *)chunk_region(RELAXED_LOAD(chunk_words()[chunk]));
  if (!view || view->region.kind != REGION_VIEW || view->region.retired) return 0;
  return view->canonical && (view->objects || view->prefaulted) ? view->pages * PAGE : 0;
}

/* The kernel goes on past holes, but stops at a locked page. */
static bool try_drop(uintptr_t start, size_t bytes) {
  long error = bytes ? OS_TRY(SYS_madvise, start, bytes, MADV_DONTNEED) : 0;
  return !error || error == -ENOMEM;
}

static void drop_range(uintptr_t start, size_t bytes) {
  for (size_t done = try_drop(start, bytes) ? bytes : 0; done < bytes; done += CHUNK) {
    size_t part = min_size(bytes - done, CHUNK);
    if (!try_drop(start + done, part)) stuck_bytes += part;
  }
}

/* Moves the hand over the next views that adjoin, and drops them in one call. Returns how many. */
static size_t drop_run(void) {
  size_t bytes = 0;
  lock(LOCK_MARK);
  size_t end = min_size(hand + SKIPPED_MAX, chunk_count);
  while (hand < end && !shared_bytes_at(hand)) hand++;
  size_t first = hand;
  end = min_size(end, first + RUN_VIEWS);
  for (size_t more; hand < end && bytes % CHUNK == 0 && (more = shared_bytes_at(hand)); hand++) {
    bytes += more;
  }
  unlock(LOCK_MARK);
  drop_range(areas[AREA_SHADOWS].start + first * CHUNK, bytes);
  return hand - first;
}

/* Goes round until RSS is down to `goal`, or for one lap. Returns whether it got there. */
static bool drop_lap(size_t goal) {
  stuck_bytes = 0;
  for (size_t passed = 0, views = 0, chunks = chunk_count; passed < chunks;) {
    size_t from = hand;
    views += drop_run();
    passed += hand - from;
    if (hand >= chunk_count) {
      /* Forks and sweeps leave these mapped. */
      drop_range(areas[AREA_CANONICAL].start, shared_slab_count() * CHUNK);
      hand = 0;
    }
    size_t bytes = goal && views >= RUN_VIEWS ? read_rss() : 0;
    views %= RUN_VIEWS;
    if (bytes && bytes <= goal) return last_bytes = bytes, true;
  }
  fixed_bytes = last_bytes = measure_after_lap();
  return false;
}

static bool fills_limit(size_t bytes) {
  return bytes > oscar_options.rss_limit - oscar_options.rss_limit / 16;
}

static void drop(size_t goal) {
  if (drop_lap(resident_is_full ? 0 : goal)) {
    /* The program may have freed some, which only a whole lap would show. */
    fixed_bytes -= fixed_bytes / 1024;
    return;
  }
  /* Other threads add to RSS during a lap, until their own checks make them wait for it. */
  for (int lap = 1; lap < LAPS_MAX && !resident_is_full && fills_limit(fixed_bytes); lap++) {
    drop_lap(0);
  }
}

/* How far RSS may rise above what is fixed. The rest is for growth between two checks. */
static size_t allowance(void) {
  size_t limit = oscar_options.rss_limit, room = limit - min_size(fixed_bytes, limit);
  size_t margin = max_size(max_size(limit / 4, TICK_BYTES), 3 * stride);
  return max_size(room - min_size(margin, room - room / 8), max_size(limit, fixed_bytes) / 64);
}

void resident_check(void) {
  lock(LOCK_RESIDENT);
  size_t bytes = measure(), limit = oscar_options.rss_limit;
  stride = max_size(stride - stride / 1024, bytes - min_size(last_bytes, bytes));
  last_bytes = bytes;
  fixed_bytes = min_size(fixed_bytes, bytes);
  /* Many small drops cost about as much as a few big ones, and delay no request for long. */
  bool dropping = bytes > fixed_bytes + allowance();
  if (dropping) drop(fixed_bytes + allowance() - allowance() / 256);
  resident_is_full = fills_limit(fixed_bytes);
  pace = dropping ? CALLS_DROPPING : min_size(pace + pace / 2, CALLS_MAX);
  size_t calls = min_size((limit - min_size(last_bytes, limit)) / CALL_BYTES, pace);
  resident_countdown = resident_is_full ? CALLS_MAX : (long)max_size(calls, CALLS_MIN);
  unlock(LOCK_RESIDENT);
}

void resident_make_room(void) {
  if (!resident_is_limited()) return;
  size_t limit = oscar_options.rss_limit - oscar_options.rss_limit / 8;
  size_t wanted = counters_read().shared_bytes, goal = limit - min_size(wanted, limit);
  last_bytes = measure();
  if (last_bytes > goal) drop_lap(goal);
  last_bytes += wanted;
  resident_countdown = 0;
}

/* ---- The timer ---- */

void resident_start_timer(void) {
  timer = -1;
  if (!resident_is_limited() || !sandbox_permits(SYS_rt_sigreturn, OS_ARGS(0))) return;
  struct sigevent event = {.sigev_value.sival_ptr = &last_bytes,
                           .sigev_signo = SIGSEGV,
                           .sigev_notify = SIGEV_THREAD_ID,
                           ._sigev_un._tid = history_thread};
  struct itimerspec period = {{0, TICK_NANOSECONDS}, {0, TICK_NANOSECONDS}};
  if (OS_TRY(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) ||
      OS_TRY(SYS_timer_settime, timer, 0, &period)) {
    report_notice(NOTICE_NO_TIMER);
  }
}

void resident_stop_timer(void) {
  if (timer >= 0 && OS_CALL(SYS_timer_delete, timer) == 0) timer = -1;
}

bool resident_take_tick(const siginfo_t *info) {
  if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &last_bytes) return false;
  if (self_is_busy()) {
    resident_countdown = 0;
    return true;
  }
  struct waking waking = waking_enter();
  resident_check();
  waking_leave(waking);
  return true;
}

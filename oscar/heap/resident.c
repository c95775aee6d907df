#include "heap/resident.h"

#include <sys/resource.h>
#include <time.h>

#include "base/os.h"
#include "heap/arena.h"

/* A fault maps the pages around it too. */
#define FAULT_BYTES (16 * PAGE)
#define CALL_BYTES (4 * FAULT_BYTES) /* a guess at how far RSS grows between two calls */
enum { TICK_NANOSECONDS = 1000000, CALLS_MIN = 16, CALLS_MAX = 1024, REST_FACTOR = 8 };

THREAD_LOCAL long resident_countdown;
_Atomic bool resident_is_full;

static THREAD_LOCAL int timer = -1;
static void (*_Atomic client)(void (*visit)(struct view *, void *), void *argument);
static size_t last_bytes, last_faults, stride;
static uint64_t rest_until;

void resident_attach(void (*visit_locked)(void (*visit)(struct view *, void *), void *argument)) {
  client = visit_locked;
}

void resident_start_timer(void) {
  timer = -1;
  if (!oscar_options.rss_limit || !sandbox_permits(SYS_rt_sigreturn, OS_ARGS(0))) return;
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

bool resident_is_tick(const siginfo_t *info) {
  return info->si_code == SI_TIMER && info->si_value.sival_ptr == &last_bytes;
}

/* 0 without /proc. */
static size_t read_rss(void) {
  char line[64];
  long file = os_open("/proc/self/statm");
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

static void drop_view(struct view *view, void *unused) {
  (void)unused;
  view_drop_page_table(view);
}

static void drop(void) {
  for (struct arena *arena = arenas; arena < arenas + ARENA_COUNT; arena++) {
    lock(arena_lock(arena));
    LIST_EACH (&arena->views, struct view, region.link, view) drop_view(view, NULL);
    unlock(arena_lock(arena));
  }
  if (client) client(drop_view, NULL);
}

void resident_check(void) {
  size_t limit = oscar_options.rss_limit;
  lock(LOCK_RESIDENT);
  size_t bytes = measure();
  stride = max_size(stride - stride / 1024, bytes - min_size(last_bytes, bytes));
  uint64_t began = os_now();
  if (bytes + max_size(limit / 4, min_size(2 * stride, limit / 2)) <= limit) {
    resident_is_full = false;
  } else if (began >= rest_until) {
    drop();
    bytes = read_rss();
    resident_is_full = bytes > limit;
    /* Real memory is near the limit itself, and dropping at every check would only thrash. */
    if (bytes > limit / 2) rest_until = began + (os_now() - began) * REST_FACTOR;
  }
  last_bytes = bytes;
  unlock(LOCK_RESIDENT);
  size_t calls = (limit - min_size(bytes, limit)) / 2 / CALL_BYTES;
  resident_countdown =
      (long)(resident_is_full ? CALLS_MAX : min_size(max_size(calls, CALLS_MIN), CALLS_MAX));
}

#include "report/delivery.h"

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/os.h"
#include "report/counters.h"
#include "report/module.h"
#include "report/output.h"
#include "report/render.h"
#include "report/suppressions.h"
#include "report/symbolizer.h"

#define MILLISECOND ((uint64_t)1000000)
#define PATIENCE ((SYMBOLIZER_SECONDS + 5) * 1000 * MILLISECOND)
#define TIME_TO_DIE (200 * MILLISECOND)
enum { SITES_MAX = 4096 };

static const struct report_host *host;
static struct finding finding;
static uint64_t outer_mask;

/* Holds the pid while a thread reports, so that in a fork child the turn is free. */
static _Atomic uint32_t turn;
static _Atomic uint64_t quiet_until; /* after a fatal report, which should be the last word */

void report_start(const struct report_host *given) {
  host = given;
}

static void take_turn(void) {
  uint64_t deadline = 0;
  for (uint32_t own = (uint32_t)os_pid; atomic_exchange(&turn, own) == own;) {
    if (!deadline) deadline = os_now() + PATIENCE;
    if (os_now() > deadline) break;
    os_wait(&turn, own, 100 * MILLISECOND);
  }
  for (uint64_t now; quiet_until && (now = os_now()) < quiet_until;) {
    os_wait(&turn, turn, quiet_until - now);
  }
}

static void end_turn(void) {
  turn = 0;
  os_wake(&turn, INT_MAX);
}

void report_await(void) {
  if (turn != (uint32_t)os_pid && !quiet_until) return;
  take_turn();
  end_turn();
}

struct finding *delivery_begin(const char *kind, uintptr_t address, struct object object) {
  uint64_t mask = host ? host->block_handlers() : os_signal_mask(SIG_BLOCK, 0);
  take_turn();
  outer_mask = mask;
  memset(&finding, 0, sizeof finding);
  finding.kind = kind;
  finding.address = address;
  finding.object = object;
  return &finding;
}

void delivery_capture(const char *event, uintptr_t from) {
  finding.event = event;
  uint64_t mask = os_signal_mask(SIG_UNBLOCK, os_signal_bit(SIGSEGV));
  unwind(&finding.stack, from);
  os_signal_mask(SIG_SETMASK, mask);
}

/* A fault in memcpy is its caller's, so a site is the first frame outside libc. */
static bool is_new_site(void) {
  static uintptr_t sites[SITES_MAX];
  size_t frame = 0;
  while (frame + 1 < finding.stack.count &&
         module_holds_both((uintptr_t)__libc_current_sigrtmin, finding.stack.frames[frame])) {
    frame++;
  }
  uintptr_t site = finding.stack.frames[frame] + 1;
  for (size_t i = 0; i < SITES_MAX; i++) {
    uintptr_t *slot = &sites[(site + i) % SITES_MAX];
    if (*slot == site) return false;
    if (*slot) continue;
    *slot = site;
    return true;
  }
  report_notice(NOTICE_SITES_FULL);
  return false;
}

static void send(void) {
  long thread = OS_TRY(SYS_gettid, 0);
  finding.thread = os_failed(thread) ? history_thread : (int)thread;
  if (host && finding.object.state) host->recall(finding.object, finding.address, &finding.past);
  if (finding.access && finding.object.state == OBJECT_FREED && !finding.object.pooled) {
    suppressions_suggest(finding.past.traces[EVENT_ALLOCATED], &finding.suppression);
  }
  counters.reports++;
  if (*oscar_options.collect) output_collect(render(&finding, REPORT_JSON));
  struct slice raw = render(&finding, oscar_options.report);
  struct destination destination = output_open(finding.survived);
  if (destination.descriptor >= 0 && !symbolizer_run(raw, destination.descriptor)) {
    output_write(destination.descriptor, raw);
  }
  output_close(destination);
}

void delivery_finish(void) {
  if (!finding.survived || is_new_site()) send();
  /* Not in a vfork child, whose parent lives on. */
  if (!finding.survived && !os_in_borrowed_memory()) quiet_until = os_now() + TIME_TO_DIE;
  uint64_t mask = outer_mask;
  end_turn();
  os_signal_mask(SIG_SETMASK, mask);
}

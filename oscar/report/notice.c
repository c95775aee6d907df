/* The wording of notices. */
#include "base/options.h"
#include "report/output.h"
#include "report/report.h"

static const char *const notices[NOTICE_COUNT] = {
    [NOTICE_MAPPINGS] = "no mappings to spare for shadows (see vm.max_map_count)",
    [NOTICE_ADDRESS_LIMIT] = "no address space to spare for shadows (see RLIMIT_AS)",
    [NOTICE_RANGE_USED_UP] = "no addresses left for shadows (see shadow_range)",
    [NOTICE_REFUSED] = "a sandbox or a locked-memory limit refuses shadows",
    [NOTICE_RSS] = "no room for shadows within rss_limit",
    [NOTICE_UNREVOKED] = ("no mappings to spare for revoking shadows (see vm.max_map_count); "
                          "freed objects that keep theirs go to the quarantine"),
    [NOTICE_LIMIT_RAISED] =
        "raised the program's new RLIMIT_AS by what its shadows take, until it execs",
    [NOTICE_SWEEPS_FAIL] = "sweeps can't stop or see the whole process, and release nothing",
    [NOTICE_SITES_FULL] = "errors at more than 4096 sites; further sites are not reported",
    [NOTICE_NO_TIMER] = "no timer can be had, so only malloc and free check rss_limit",
    [NOTICE_NO_MODULE] = "backend=module, but /dev/oscar can't be opened",
};

static void give(const char *message, const char *consequence) {
  struct text text = {0};
  text_add(&text, "oscar: notice: ");
  text_add(&text, message);
  text_add(&text, consequence);
  output_remark(&text);
}

void report_notice_text(const char *message) {
  give(message, "");
}

_Atomic unsigned report_notices_due;

void report_notice(enum notice notice) {
  static _Atomic bool raised[NOTICE_COUNT];
  if (!RELAXED_LOAD(raised[notice]) && !atomic_exchange(&raised[notice], true))
    report_notices_due |= 1U << notice;
}

void report_give_notices(void) {
  for (unsigned due = atomic_exchange(&report_notices_due, 0); due; due &= due - 1) {
    enum notice notice = (enum notice)__builtin_ctz(due);
    const char *fallback =
        oscar_options.require == REQUIRE_TRAP ? "; allocations fail, as require=trap"
        : oscar_options.isolate ? "; isolated allocations fail, and others go to the quarantine"
                                : "; objects without one go to the quarantine";
    give(notices[notice], notice < NOTICE_UNREVOKED ? fallback : "");
  }
}

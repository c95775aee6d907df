#include "report/report.h"

#include <stdlib.h>

#include "report/output.h"

static void add_object(struct text *text, struct object object) {
  if (object.state == OBJECT_FORGOTTEN) {
    text_add(text, "a freed object whose history has been dropped");
    return;
  }
  text_add(text, object.state == OBJECT_LIVE ? "a live object of " : "a freed object of ");
  text_add_number(text, object.size);
  text_add(text, " bytes");
}

static void add_place(struct text *text, uintptr_t address, struct object object) {
  if (object.state == OBJECT_FORGOTTEN) {
    text_add(text, "in ");
    add_object(text, object);
    return;
  }
  bool before = address < object.start;
  text_add_number(text, before ? object.start - address : address - object.start);
  text_add(text, before ? " bytes before " : " bytes into ");
  add_object(text, object);
  text_add(text, " at ");
  text_add_address(text, object.start);
}

static void report_access(uintptr_t address, bool wrote, struct object object, const char *ending) {
  struct text text = {0};
  text_add(&text, wrote ? "oscar: use-after-free: write at " : "oscar: use-after-free: read at ");
  text_add_address(&text, address);
  text_add(&text, ", ");
  add_place(&text, address, object);
  text_add(&text, ending);
  output_report(&text);
}

void report_use_after_free(uintptr_t address, bool wrote, struct object object) {
  report_access(address, wrote, object, "");
}

void report_late_write(uintptr_t address, struct object object) {
  report_access(address, true, object, " (found by a sweep)");
  abort();
}

static struct text begin_bad_free(uintptr_t address, bool twice) {
  struct text text = {0};
  text_add(&text, twice ? "oscar: double-free: " : "oscar: invalid-free: ");
  text_add_address(&text, address);
  text_add(&text, " is ");
  return text;
}

static _Noreturn void finish(struct text *text) {
  output_report(text);
  abort();
}

static _Noreturn void report_bad_release(uintptr_t address, struct object object, bool by_pool) {
  bool wrong_call = object.state == OBJECT_LIVE && object.pooled != by_pool;
  /* Otherwise, a live object at this very address is one that another thread is freeing. */
  bool twice =
      object.state == OBJECT_FORGOTTEN || (object.state && address == object.start && !wrong_call);
  struct text text = begin_bad_free(address, twice);
  if (twice) {
    add_object(&text, object);
  } else if (object.state == OBJECT_NONE || (wrong_call && by_pool)) {
    text_add(&text, by_pool ? "not a pool's shadow" : "not a heap object");
  } else if (wrong_call) {
    text_add(&text, "a pool's shadow, which only oscar_unshadow may revoke");
  } else {
    add_place(&text, address, object);
  }
  finish(&text);
}

void report_bad_free(uintptr_t address, struct object object) {
  report_bad_release(address, object, false);
}

void report_bad_unshadow(uintptr_t address, struct object object) {
  report_bad_release(address, object, true);
}

void report_bad_pool(uintptr_t address) {
  struct text text = begin_bad_free(address, false);
  text_add(&text, "not a pool");
  finish(&text);
}

static void add_range(struct text *text, uintptr_t start, size_t size) {
  text_add_number(text, size);
  text_add(text, " bytes at ");
  text_add_address(text, start);
}

void report_bad_range(uintptr_t start, size_t size, struct object overlapped) {
  struct text text = {0};
  text_add(&text, "oscar: invalid-shadow: ");
  add_range(&text, start, size);
  if (overlapped.state) {
    text_add(&text, " overlap a live shadow of ");
    add_range(&text, overlapped.start, overlapped.size);
  } else {
    text_add(&text, size ? " are not within a pool" : " are an empty range");
  }
  finish(&text);
}

#define QUARANTINED "; objects without one go to the quarantine"

static const char *const notices[NOTICE_COUNT] = {
    [NOTICE_MAPPINGS] = "no mappings to spare for shadows (see vm.max_map_count)" QUARANTINED,
    [NOTICE_ADDRESS_LIMIT] = "no address space to spare for shadows (see RLIMIT_AS)" QUARANTINED,
    [NOTICE_RANGE_USED_UP] = "no addresses left for shadows (see shadow_range)" QUARANTINED,
    [NOTICE_REFUSED] = "a sandbox or a locked-memory limit refuses shadows" QUARANTINED,
    [NOTICE_UNREVOKED] =
        "no mappings to spare for revoking shadows (see vm.max_map_count); "
        "freed objects that keep theirs go to the quarantine",
    [NOTICE_LIMIT_RAISED] =
        "raised the program's new RLIMIT_AS by what its shadows take, until it execs",
    [NOTICE_SWEEPS_FAIL] = "sweeps can't stop or see the whole process, and release nothing",
};

void report_notice_text(const char *message) {
  struct text text = {0};
  text_add(&text, "oscar: notice: ");
  text_add(&text, message);
  output_remark(&text);
}

_Atomic unsigned report_notices_due;

void report_notice(enum notice notice) {
  static _Atomic bool raised[NOTICE_COUNT];
  if (!RELAXED_LOAD(raised[notice]) && !atomic_exchange(&raised[notice], true))
    report_notices_due |= 1U << notice;
}

void report_give_notices(void) {
  for (unsigned due = atomic_exchange(&report_notices_due, 0); due; due &= due - 1) {
    report_notice_text(notices[__builtin_ctz(due)]);
  }
}

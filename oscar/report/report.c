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

void report_bad_free(uintptr_t address, struct object object) {
  /* A live object at this very address was freed by another thread and since handed out again. */
  bool twice = object.state == OBJECT_FORGOTTEN || (object.state && address == object.start);
  struct text text = {0};
  text_add(&text, twice ? "oscar: double-free: " : "oscar: invalid-free: ");
  text_add_address(&text, address);
  text_add(&text, " is ");
  if (twice) {
    add_object(&text, object);
  } else if (object.state == OBJECT_NONE) {
    text_add(&text, "not a heap object");
  } else {
    add_place(&text, address, object);
  }
  output_report(&text);
  abort();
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
    [NOTICE_LIMIT_RAISED] = "raised the program's new RLIMIT_AS by what existing shadows take",
    [NOTICE_SWEEPS_FAIL] = "sweeps can't stop or see the whole process, and release nothing",
};

void report_notice_text(const char *message) {
  struct text text = {0};
  text_add(&text, "oscar: notice: ");
  text_add(&text, message);
  output_remark(&text);
}

void report_notice(enum notice notice) {
  static _Atomic bool given[NOTICE_COUNT];
  if (RELAXED_LOAD(given[notice]) || atomic_exchange(&given[notice], true)) return;
  report_notice_text(notices[notice]);
}

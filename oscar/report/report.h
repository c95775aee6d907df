/* Owns the wording of reports and notices. Takes no lock and allocates nothing. */
#ifndef OSCAR_REPORT_REPORT_H
#define OSCAR_REPORT_REPORT_H

#include "base/common.h"

enum object_state {
  OBJECT_NONE,
  OBJECT_LIVE,
  OBJECT_FREED,
  OBJECT_FORGOTTEN /* freed so long ago that its start and size are gone */
};

/* What is known about the object at some address. */
struct object {
  enum object_state state;
  bool shadowed;
  uintptr_t start;
  size_t size;
  bool pooled; /* another allocator's, so not for free */
};

/* Returns, so that the fault can kill the process with its own context. */
void report_use_after_free(uintptr_t address, bool wrote, struct object object);

/* These abort. Call them outside any critical section, as the program may handle SIGABRT. */
_Noreturn void report_bad_free(uintptr_t address, struct object object);
_Noreturn void report_bad_unshadow(uintptr_t address, struct object object);
_Noreturn void report_bad_pool(uintptr_t address);
/* `overlapped` is the canonical range of the shadow in the way, if that is what is wrong. */
_Noreturn void report_bad_range(uintptr_t start, size_t size, struct object overlapped);
_Noreturn void report_late_write(uintptr_t address, struct object object);

enum notice {
  NOTICE_MAPPINGS,
  NOTICE_ADDRESS_LIMIT,
  NOTICE_RANGE_USED_UP,
  NOTICE_REFUSED,
  NOTICE_UNREVOKED,
  NOTICE_LIMIT_RAISED,
  NOTICE_SWEEPS_FAIL,
  NOTICE_COUNT
};

/* Each is given once, by the next report_flush: writing may block, so it must wait until no lock is
 * held. */
void report_notice(enum notice notice);

SHARED_VARIABLE _Atomic unsigned report_notices_due;
void report_give_notices(void);

INLINE void report_flush(void) {
  if (UNLIKELY(RELAXED_LOAD(report_notices_due))) report_give_notices();
}

void report_notice_text(const char *message);

#endif

/* Owns the wording of reports and notices. Takes no lock of the heap and allocates nothing. */
#ifndef OSCAR_REPORT_REPORT_H
#define OSCAR_REPORT_REPORT_H

#include <ucontext.h>

#include "report/history.h"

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

enum access { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE };

/* A call that frees. */
struct release {
  uintptr_t site; /* the caller's return address */
  enum family family;
  size_t size; /* as a sized delete gave it, or 0 */
};

/* What more the heap can tell a report about an object. */
struct object_past {
  trace_id traces[EVENT_COUNT];
  size_t byte_offset, byte_count;
  uint8_t bytes[64];
};

/* What reports need of the layers above. */
struct report_host {
  uint64_t (*block_handlers)(void); /* returns the old mask */
  void (*recall)(struct object object, uintptr_t address, struct object_past *past);
};

void report_start(const struct report_host *host);

/* Waits while another thread reports, so that an exit does not overtake its death. */
void report_await(void);

/* These return, so that the fault can kill the process with its own context. */
void report_use_after_free(uintptr_t address, struct object object, const ucontext_t *context,
                           bool survived);
void report_isolated(uintptr_t address, struct object object, const ucontext_t *context);

/* Call the rest outside any critical section, as the program may handle SIGABRT. These abort,
 * unless on_error=continue. */
void report_refused_free(uintptr_t address, struct object object, uintptr_t site);
void report_mismatch(struct object object, enum family made, struct release release);
void report_dangling_buffer(uintptr_t address, enum access access, struct object object,
                            const char *call);

/* These always abort. */
_Noreturn void report_bad_free(uintptr_t address, struct object object);
_Noreturn void report_bad_unshadow(uintptr_t address, struct object object);
_Noreturn void report_bad_pool(uintptr_t address);
/* `overlapped` is the canonical range of the shadow in the way, if that is what is wrong. */
_Noreturn void report_bad_range(uintptr_t start, size_t size, struct object overlapped);
_Noreturn void report_late_write(uintptr_t address, struct object object);
/* ACCESS_NONE is for a pointer that was derived and not used. */
_Noreturn void report_overflow(uintptr_t address, size_t bytes, enum access access,
                               struct object object);
_Noreturn void report_unbalanced_exit(void);

/* Those before NOTICE_UNREVOKED say why an object has no shadow. */
enum notice {
  NOTICE_MAPPINGS,
  NOTICE_ADDRESS_LIMIT,
  NOTICE_RANGE_USED_UP,
  NOTICE_REFUSED,
  NOTICE_RSS,
  NOTICE_UNREVOKED,
  NOTICE_LIMIT_RAISED,
  NOTICE_SWEEPS_FAIL,
  NOTICE_SITES_FULL,
  NOTICE_NO_TIMER,
  NOTICE_NO_MODULE,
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

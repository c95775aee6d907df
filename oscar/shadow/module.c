#include "shadow/module.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../kmod/oscar_uapi.h"
#include "base/lock.h"
#include "base/options.h"
#include "base/os.h"
#include "report/counters.h"
#include "report/report.h"

_Static_assert(sizeof(struct iovec) == sizeof(struct oscar_range), "ranges are passed as they are");

/* Out of the way of programs that count on low descriptors, and of the log's. */
enum { DESCRIPTOR_MIN = 600 };

static _Atomic enum { UNDECIDED, UNUSED, OPENED, PROVEN } state;
static _Atomic bool needed;
static _Atomic long descriptor = -1;
static dev_t device;

static long open_device(void) {
  long low = os_open(OSCAR_DEVICE);
  if (low < 0) return -1;
  struct stat status = {0};
  bool usable = OS_TRY(SYS_fstat, low, &status) == 0 && S_ISCHR(status.st_mode);
  long kept = usable ? OS_TRY(SYS_fcntl, low, F_DUPFD_CLOEXEC, DESCRIPTOR_MIN) : -1;
  if (usable && kept < 0) kept = OS_TRY(SYS_fcntl, low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  os_close(low);
  if (kept < 0) return -1;
  device = status.st_rdev;
  return kept;
}

/* A number that is now the program's is forgotten, never closed. */
static bool renew_descriptor(void) {
  if (os_in_borrowed_memory()) return false; /* with descriptors of its own */
  lock(LOCK_MARK);
  struct stat status = {0};
  long error = OS_TRY(SYS_fstat, descriptor, &status);
  bool lost = error ? error == -EBADF : !S_ISCHR(status.st_mode) || status.st_rdev != device;
  if (lost) descriptor = open_device();
  unlock(LOCK_MARK);
  return lost ? descriptor >= 0 : !error;
}

static void decide(uintptr_t canonical) {
  lock(LOCK_MARK);
  if (state == UNDECIDED) {
    bool forced = oscar_options.backend == BACKEND_MODULE;
    /* Removing a guard that is not there changes nothing, and is refused wherever guards are. */
    needed = oscar_options.backend != BACKEND_UNMAP && !os_advise(canonical, PAGE, ADVICE_UNGUARD);
    if (needed || forced) descriptor = open_device();
    if (forced && descriptor < 0) report_notice(NOTICE_NO_MODULE);
    state = descriptor < 0 ? UNUSED : OPENED;
  }
  unlock(LOCK_MARK);
}

bool module_is_wanted(uintptr_t canonical) {
  if (UNLIKELY(state == UNDECIDED)) decide(canonical);
  return state != UNUSED;
}

bool module_is_needed(void) {
  return needed;
}

/* Only trying shows a refusal by a security module, or by a filter that Oscar has not seen. */
static bool gets_through(unsigned long command) {
  return OS_TRY(SYS_ioctl, descriptor, command, NULL) == -EFAULT;
}

bool module_is_working(void) {
  return state == PROVEN && renew_descriptor() && gets_through(OSCAR_IOC_MAP) &&
         gets_through(OSCAR_IOC_REVOKE);
}

static long call(unsigned long command, const void *argument) {
  long result = OS_TRY(SYS_ioctl, descriptor, command, argument);
  if (UNLIKELY(result != OSCAR_DONE) && renew_descriptor()) {
    result = OS_TRY(SYS_ioctl, descriptor, command, argument);
  }
  if (result == OSCAR_DONE) return 0;
  return os_failed(result) ? result : -ENOTTY;
}

long module_map(uintptr_t canonical, size_t bytes, uintptr_t to) {
  long error = call(OSCAR_IOC_MAP, &(struct oscar_map){canonical, to, bytes, 0});
  if (!error && state != PROVEN) state = PROVEN;
  return error;
}

bool module_map_in_child(uintptr_t canonical, size_t bytes, uintptr_t to) {
  struct oscar_map map = {canonical, to, bytes, 0};
  return OS_CALL(SYS_ioctl, descriptor, OSCAR_IOC_MAP, &map) == OSCAR_DONE;
}

bool module_revoke(const struct iovec *ranges, size_t count) {
  struct oscar_batch batch = {(uintptr_t)ranges, (uint32_t)count, 0};
  if (count && call(OSCAR_IOC_REVOKE, &batch)) return false;
  if (count) counters_note_backend("module");
  return true;
}

bool module_restore(uintptr_t start, size_t bytes) {
  struct oscar_range range = {start, bytes};
  return call(OSCAR_IOC_RESTORE, &(struct oscar_batch){(uintptr_t)&range, 1, 0}) == 0;
}

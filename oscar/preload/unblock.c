#include "preload/unblock.h"

#include "base/options.h"
#include "base/os.h"
#include "heap/resident.h"
#include "preload/redirect.h"
#include "report/report.h"
#include "threads/signals.h"

enum { SIGNAL_CANCEL = 32 };

/* sigprocmask ends here too. Like glibc's, it keeps glibc's own two signals unblocked. */
static int replacement_sigmask(int how, const sigset_t *given, sigset_t *old) {
  uint64_t spared =
      os_signal_bit(SIGSEGV) | os_signal_bit(SIGNAL_CANCEL) | os_signal_bit(SIGNAL_SETXID);
  uint64_t signals = given ? *(const uint64_t *)given & ~(how == SIG_UNBLOCK ? 0 : spared) : 0;
  return (int)-OS_CALL(SYS_rt_sigprocmask, how, given ? &signals : NULL, old, sizeof signals);
}

void unblock_start(void) {
  if (!oscar_options.debug && oscar_options.on_error == ON_ERROR_DIE && !resident_is_limited()) {
    return;
  }
  signals_spare_faults();
  if (!redirect("pthread_sigmask", (uintptr_t)replacement_sigmask)) {
    report_notice_text("can't keep SIGSEGV unblocked, as the system allows no way to change code");
  }
}

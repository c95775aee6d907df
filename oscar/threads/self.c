#include "threads/self.h"

#include <sys/single_threaded.h>
#include <unwind.h>

#include "base/os.h"
#include "threads/signals.h"

THREAD_LOCAL struct self self;
_Atomic uint32_t self_arrivals, self_releases;

static void await_release(void) {
  for (;;) {
    uint32_t releases = self_releases;
    if (!(self.state & THREAD_HOLD)) return;
    os_wait(&self_releases, releases, 0);
  }
}

void self_fall_asleep(void) {
  if (LIKELY(!(atomic_fetch_or(&self.state, THREAD_ASLEEP) & THREAD_HOLD))) return;
  /* The stopper saw this thread running, so a signal is coming. It is sent before the release, and
   * one more trip through the kernel takes it here rather than in the blocking call. */
  self_arrivals++;
  os_wake(&self_arrivals, 1);
  await_release();
  if (self.state & THREAD_SIGNALLED) os_wake(&self_arrivals, 0);
}

void oscar_sleep_end(void) {
  uint32_t state = RELAXED_LOAD(self.state);
  while (state & THREAD_ASLEEP) {
    if (UNLIKELY(state & THREAD_HOLD)) {
      await_release();
      state = self.state;
    } else if (atomic_compare_exchange_weak(&self.state, &state, state & ~THREAD_ASLEEP)) {
      return;
    }
  }
}

void self_begin_sleep(void) {
  if (LIKELY(!self.is_shared)) self_fall_asleep();
}

/* Cancellation unwinds the call without a return. glibc's chain of cleanups could tell us too, but
 * a handler that leaves by setcontext would leave a dead entry on it. */
__attribute__((used)) static _Unwind_Reason_Code end_sleep_on_unwind(void) {
  oscar_sleep_end();
  return _URC_CONTINUE_UNWIND;
}

NOINLINE long self_sleep_through(blocking_function function, const long args[6]) {
  __asm__(".cfi_personality 0x1b, end_sleep_on_unwind"); /* pc-relative, four bytes */
  oscar_sleep_begin();
  long result = function(args[0], args[1], args[2], args[3], args[4], args[5]);
  oscar_sleep_end();
  return result;
}

long self_sleep_in_call(long number, const long args[6]) {
  if (__libc_single_threaded) return arch_syscall(number, args);
  oscar_sleep_begin();
  long result = arch_syscall(number, args);
  oscar_sleep_end();
  return result;
}

void self_catch_up(void) {
  do {
    self.depth = 1;
    self.interrupted = false;
    if (self.state & THREAD_HOLD) {
      arch_save_registers(&self.registers);
      self_fall_asleep();
      oscar_sleep_end();
    }
    if (self.deferred_mask) signals_replay();
    self.depth = 0;
  } while (self.interrupted);
}

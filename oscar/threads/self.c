#include "threads/self.h"

#include <pthread.h>
#include <sys/single_threaded.h>

#include "base/os.h"
#include "threads/signals.h"

THREAD_LOCAL struct self self;
_Atomic uint32_t self_arrivals, self_releases;

/* glibc's cleanup chain, which needs no unwinder and which longjmp also pops. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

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

static void end_sleep_on_unwind(void *unused) {
  (void)unused;
  oscar_sleep_end();
}

long self_sleep_through(blocking_function function, const long args[6]) {
  struct _pthread_cleanup_buffer cleanup;
  _pthread_cleanup_push(&cleanup, end_sleep_on_unwind, NULL);
  oscar_sleep_begin();
  long result = function(args[0], args[1], args[2], args[3], args[4], args[5]);
  oscar_sleep_end();
  _pthread_cleanup_pop(&cleanup, 0);
  return result;
}

long self_sleep_in_call(long number, const long args[6]) {
  if (__libc_single_threaded) return arch_syscall(number, args);
  struct _pthread_cleanup_buffer cleanup;
  _pthread_cleanup_push(&cleanup, end_sleep_on_unwind, NULL);
  oscar_sleep_begin();
  long result = arch_syscall(number, args);
  oscar_sleep_end();
  _pthread_cleanup_pop(&cleanup, 0);
  return result;
}

void self_catch_up(void) {
  do {
    self.depth = 1;
    self.interrupted = false;
    if (self.state & THREAD_HOLD) {
      oscar_sleep_begin();
      oscar_sleep_end();
    }
    if (self.deferred_mask) signals_replay();
    self.depth = 0;
  } while (self.interrupted);
}

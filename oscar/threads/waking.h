/* A critical section for Oscar's own signal handlers, which may land in a call that counts as
 * sleep. The thread must not be busy. */
#ifndef OSCAR_THREADS_WAKING_H
#define OSCAR_THREADS_WAKING_H

#include "threads/self.h"

struct waking {
  struct arch_registers registers;
  bool slept;
};

INLINE struct waking waking_enter(void) {
  struct waking waking = {self.registers, self.state & THREAD_ASLEEP};
  oscar_sleep_end();
  critical_enter();
  return waking;
}

INLINE void waking_leave(struct waking waking) {
  critical_leave();
  self.registers = waking.registers;
  if (waking.slept) self_fall_asleep();
}

#endif

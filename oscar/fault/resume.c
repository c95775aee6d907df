#include "fault/resume.h"

#include <string.h>

#include "base/os.h"
#include "heap/linger.h"
#include "threads/self.h"
#include "threads/signals.h"

/* What the thread that holds LOCK_RESUME must put back. */
static struct {
  struct arch_registers registers;
  bool slept;
  uint64_t mask;
} outer;
static THREAD_LOCAL bool stepping;

/* libc may touch an object within a call that counts as sleep. */
static void enter(void) {
  struct arch_registers registers = self.registers;
  bool slept = self.state & THREAD_ASLEEP;
  oscar_sleep_end();
  critical_enter();
  lock(LOCK_RESUME);
  outer.registers = registers;
  outer.slept = slept;
}

static void leave(void) {
  linger_close();
  struct arch_registers registers = outer.registers;
  bool slept = outer.slept;
  unlock(LOCK_RESUME);
  critical_leave();
  self.registers = registers;
  if (slept) self_fall_asleep();
}

/* A fault within the allocator may come with any lock held. */
static bool may_enter(void) {
  return linger_is_on() && !self.depth && !self.brief;
}

bool resume_peek(struct object object, size_t offset, void *bytes, size_t count) {
  if (stepping) {
    memcpy(bytes, (const void *)(object.start + offset), count);
    return true;
  }
  if (!may_enter()) return false;
  enter();
  bool open = linger_open(object.start);
  if (open) memcpy(bytes, (const void *)(object.start + offset), count);
  leave();
  return open;
}

bool resume_begin(struct object object, ucontext_t *context) {
  /* One instruction may touch several objects. */
  if (stepping) return linger_open(object.start);
  if (!may_enter() || !sandbox_permits(SYS_rt_sigreturn, OS_ARGS(0))) return false;
  enter();
  if (!linger_open(object.start)) {
    leave();
    return false;
  }
  uint64_t *mask = (uint64_t *)&context->uc_sigmask;
  outer.mask = *mask;
  *mask = (*mask | signals_handled()) & ~os_signal_bit(SIGTRAP);
  arch_context_step(context, true);
  stepping = true;
  return true;
}

bool resume_is_stepping(void) {
  return stepping;
}

void resume_end(ucontext_t *context) {
  *(uint64_t *)&context->uc_sigmask = outer.mask;
  arch_context_step(context, false);
  stepping = false;
  leave();
}

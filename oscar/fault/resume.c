#include "fault/resume.h"

#include "base/os.h"
#include "base/repeat.h"
#include "heap/linger.h"
#include "threads/signals.h"
#include "threads/waking.h"

/* Of the thread that holds LOCK_RESUME. */
static struct {
  struct waking waking;
  uint64_t mask;
  uintptr_t pc;
  bool diverted;
} step;
static THREAD_LOCAL bool stepping;

static void leave(void) {
  linger_close();
  struct waking waking = step.waking;
  unlock(LOCK_RESUME);
  waking_leave(waking);
}

/* A fault within the allocator may come with any lock held. */
static bool may_enter(void) {
  return linger_is_on() && !self.depth && !self.brief;
}

/* It does without LOCK_RESUME, whose holder may be waiting for this thread's report to end. */
bool resume_peek(struct object object, size_t offset, void *bytes, size_t count) {
  if (!stepping && !may_enter()) return false;
  struct waking waking = waking_enter();
  bool copied = linger_copy(object.start, offset, bytes, count);
  waking_leave(waking);
  return copied;
}

/* True if the instruction has been made. */
static bool end_diversion(ucontext_t *context) {
  if (!step.diverted) return false;
  step.diverted = false;
  arch_context_step(context, true);
  return repeat_return(context, step.pc);
}

bool resume_begin(struct object object, ucontext_t *context) {
  /* One instruction may touch several objects. */
  if (stepping) return end_diversion(context), linger_open(object.start);
  if (!may_enter() || !sandbox_permits(SYS_rt_sigreturn, OS_ARGS(0))) return false;
  struct waking waking = waking_enter();
  lock(LOCK_RESUME);
  step.waking = waking;
  if (!linger_open(object.start)) {
    leave();
    return false;
  }
  uint64_t *mask = (uint64_t *)&context->uc_sigmask;
  step.mask = *mask;
  step.pc = arch_context_pc(context);
  *mask = (*mask | signals_handled()) & ~os_signal_bit(SIGTRAP);
  arch_context_step(context, true);
  stepping = true;
  return true;
}

bool resume_is_stepping(void) {
  return stepping;
}

void resume_end(ucontext_t *context) {
  end_diversion(context);
  *(uint64_t *)&context->uc_sigmask = step.mask;
  arch_context_step(context, false);
  stepping = false;
  leave();
}

bool resume_take_signal(const siginfo_t *info, ucontext_t *context) {
  bool traced = info->si_signo == SIGTRAP && info->si_code == TRAP_TRACE;
  if (traced && arch_context_pc(context) == step.pc && repeat_divert(context)) {
    arch_context_step(context, false);
    step.diverted = true;
    return true;
  }
  bool ours = end_diversion(context) || traced;
  resume_end(context);
  return ours;
}

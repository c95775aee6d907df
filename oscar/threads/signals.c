#include "threads/signals.h"

#include <string.h>
#include <unwind.h>

#include "base/lock.h"
#include "base/os.h"
#include "threads/self.h"

enum {
  SIGNAL_MAX = 64,
  DEFERRED_MAX = 1024,
  INFO_BYTES = 48 /* the kernel fills no more of a siginfo_t */
};

struct deferred_signal {
  struct deferred_signal *earlier;
  struct kernel_action action;
  uintptr_t stack_top; /* of the alternate stack, if the handler must move there */
  char info[INFO_BYTES];
};

/* An entry keeps its last handler after a reset to the default, for a dispatcher in flight. Only
 * a kept signal's ever holds SIG_DFL or SIG_IGN. */
static volatile struct kernel_action actions[SIGNAL_MAX + 1];
static _Atomic uint64_t handled;
static uint64_t kept, spared;
static enum verdict (*judge_fault)(const siginfo_t *, ucontext_t *);

static struct deferred_signal deferred_pool[DEFERRED_MAX];
static _Atomic bool deferred_in_use[DEFERRED_MAX];

static bool is_function(signal_handler handler) {
  return (uintptr_t)handler > (uintptr_t)SIG_IGN;
}

static uint64_t fault_signals(void) {
  return os_signal_bit(SIGSEGV) | os_signal_bit(SIGBUS) | os_signal_bit(SIGILL) |
         os_signal_bit(SIGFPE) | os_signal_bit(SIGTRAP) | os_signal_bit(SIGSYS);
}

static bool is_fault(const siginfo_t *info) {
  return info->si_code > 0 && fault_signals() & os_signal_bit(info->si_signo);
}

static uint64_t *mask_of(ucontext_t *context) {
  return (uint64_t *)&context->uc_sigmask;
}

uint64_t signals_handled(void) {
  return handled & ~fault_signals();
}

uint64_t signals_block_handled(void) {
  return os_signal_mask(SIG_BLOCK, signals_handled());
}

/* Crash handlers use one as well, but it is small, and nobody minds if it has been freed. */
bool signals_need_alternate_stack(void) {
  uint64_t last_words = os_signal_bit(SIGABRT) | os_signal_bit(SIGQUIT) | os_signal_bit(SIGXCPU) |
                        os_signal_bit(SIGXFSZ);
  for (uint64_t bits = signals_handled() & ~last_words; bits; bits &= bits - 1) {
    if (actions[__builtin_ctzl(bits) + 1].flags & SA_ONSTACK) return true;
  }
  return false;
}

static void note_handler(const struct kernel_action *action) {
  self.handlers_ran |= action->flags & SA_RESTART ? RAN_HANDLER : RAN_HANDLER_WITHOUT_RESTART;
}

/* ---- Safe blocks ---- */

static uint64_t ignore_blocks(uint64_t state) {
  return state;
}

static uint64_t (*swap_blocks)(uint64_t state) = ignore_blocks;

void signals_set_blocks(uint64_t (*swap)(uint64_t state)) {
  swap_blocks = swap;
}

void signals_reopen_block(void) {
  swap_blocks(swap_blocks(0));
}

static uint64_t *left_blocks(size_t level) {
  return &self.left_blocks[level % COUNT_OF(self.left_blocks)];
}

/* Cancellation unwinds out of a handler, to cleanups that expect to be in their block. It is not
 * static, as within one object file ld takes all local personality routines for the same one. */
__attribute__((used)) _Unwind_Reason_Code resume_blocks_on_unwind(int version,
                                                                  _Unwind_Action phase) {
  (void)version;
  if (phase & _UA_CLEANUP_PHASE) swap_blocks(*left_blocks(--self.handler_level));
  return _URC_CONTINUE_UNWIND;
}

static NOINLINE void run_handler(signal_handler handler, int signal, siginfo_t *info,
                                 void *context) {
  __asm__(".cfi_personality 0x1b, resume_blocks_on_unwind"); /* pc-relative, four bytes */
  /* It may have interrupted Oscar's own handler, or a wait with a mask of its own. */
  if (UNLIKELY(spared) && signal != SIGSEGV) os_signal_mask(SIG_UNBLOCK, spared);
  size_t level = self.handler_level++;
  uint64_t state = *left_blocks(level) = swap_blocks(0);
  handler(signal, info, context);
  swap_blocks(state);
  self.handler_level = level;
}

/* ---- Deferring ---- */

/* Keeping the signal here needs no system call, where sending it again would need one that
 * sandboxes forbid. Blocking it leaves any more of its kind with the kernel. */
static bool defer(const struct kernel_action *action, const siginfo_t *info, ucontext_t *context) {
  size_t index = 0;
  while (index < DEFERRED_MAX && atomic_exchange(&deferred_in_use[index], true)) index++;
  if (index == DEFERRED_MAX) return false;

  struct deferred_signal *signal = &deferred_pool[index];
  const stack_t *stack = &context->uc_stack;
  bool moves = action->flags & SA_ONSTACK && stack->ss_size && !(stack->ss_flags & SS_DISABLE);
  signal->action = *action;
  signal->stack_top = moves ? (uintptr_t)stack->ss_sp + stack->ss_size : 0;
  if (moves && arch_context_sp(context) - (uintptr_t)stack->ss_sp < stack->ss_size) {
    signal->stack_top = 0;
  }
  memcpy(signal->info, info, INFO_BYTES);
  signal->earlier = self.deferred;
  while (!atomic_compare_exchange_weak(&self.deferred, &signal->earlier, signal)) continue;

  *mask_of(context) |= os_signal_bit(info->si_signo);
  self.deferred_mask |= os_signal_bit(info->si_signo);
  self.interrupted = true;
  return true;
}

struct delivery {
  struct kernel_action action;
  uint64_t mask;
  siginfo_t info;
  ucontext_t *context;
};

static long call_handler(void *argument) {
  struct delivery *delivery = argument;
  note_handler(&delivery->action);
  os_signal_mask(SIG_SETMASK, delivery->mask);
  run_handler(delivery->action.handler, delivery->info.si_signo, &delivery->info,
              delivery->context);
  /* Off the alternate stack, another signal would be put over this frame. */
  signals_block_handled();
  return 0;
}

/* Oldest first. Every record is given back before any handler runs, since one may not return. */
// NOLINTNEXTLINE(misc-no-recursion): about one level per distinct signal
static void deliver(struct deferred_signal *signal, ucontext_t *context, uint64_t still_waiting) {
  struct delivery delivery = {.action = signal->action, .context = context};
  memcpy(&delivery.info, signal->info, INFO_BYTES);
  struct deferred_signal *earlier = signal->earlier;
  uintptr_t stack_top = signal->stack_top;
  deferred_in_use[signal - deferred_pool] = false;

  uint64_t bit = os_signal_bit(delivery.info.si_signo);
  if (earlier) deliver(earlier, context, still_waiting | bit);
  delivery.mask = *mask_of(context) | delivery.action.mask | still_waiting;
  if (!(delivery.action.flags & SA_NODEFER)) delivery.mask |= bit;
  if (stack_top) {
    arch_call_on_stack(call_handler, &delivery, stack_top);
  } else {
    call_handler(&delivery);
  }
}

NOINLINE void signals_replay(void) {
  int saved_errno = errno;
  uint64_t mask = signals_block_handled();
  struct deferred_signal *signals = atomic_exchange(&self.deferred, NULL);
  mask &= ~atomic_exchange(&self.deferred_mask, 0);
  critical_leave();
  if (signals) {
    /* The handlers see this place as the one that the signal interrupted. */
    ucontext_t context = {0};
    arch_capture_context(&context);
    *mask_of(&context) = mask;
    deliver(signals, &context, 0);
    mask = *mask_of(&context);
  }
  os_signal_mask(SIG_SETMASK, mask);
  errno = saved_errno;
}

void signals_after_fork(void) {
  self.deferred = NULL;
  self.state = 0;
  self.id = (int)os_pid;
  for (size_t i = 0; i < DEFERRED_MAX; i++) {
    if (RELAXED_LOAD(deferred_in_use[i])) deferred_in_use[i] = false;
  }
}

/* ---- Dispatching ---- */

/* A fault with SIGSEGV blocked is fatal, which needs no call that a sandbox might forbid. */
static void die_of_segv(const siginfo_t *info, ucontext_t *context) {
  *mask_of(context) |= os_signal_bit(SIGSEGV);
  /* An access runs again on return, which leaves the core dump its true context. */
  if (is_fault(info) && info->si_code != SI_KERNEL && sandbox_permits(SYS_rt_sigreturn, OS_ARGS(0)))
    return;
  os_signal_mask(SIG_BLOCK, os_signal_bit(SIGSEGV));
  arch_fault();
}

static long kernel_sigaction(int signal, const struct kernel_action *action,
                             struct kernel_action *old) {
  return OS_CALL(SYS_rt_sigaction, signal, action, old, sizeof action->mask);
}

/* The signal is blocked until the handler returns. */
static void die_by_default(int signal) {
  long error = kernel_sigaction(signal, &(struct kernel_action){0}, NULL);
  if (!error) error = OS_CALL(SYS_tgkill, OS_CALL(SYS_getpid, 0), OS_CALL(SYS_gettid, 0), signal);
  if (error) os_fatal("can't raise a signal again", error);
}

/* Whether the program's handler should get this fault signal. */
static bool screen(const struct kernel_action *action, siginfo_t *info, ucontext_t *context) {
  int signal = info->si_signo;
  enum verdict verdict = judge_fault(info, context);
  if (verdict == FAULT_SETTLED) return false;
  if (!(kept & os_signal_bit(signal))) return true;
  if (!is_fault(info) && (uintptr_t)action->handler == (uintptr_t)SIG_IGN) return false;
  if (verdict == FAULT_FATAL || !is_function(action->handler)) {
    if (signal == SIGSEGV) {
      die_of_segv(info, context);
    } else {
      die_by_default(signal);
    }
    return false;
  }
  if (action->flags & SA_RESETHAND) actions[signal].handler = NULL;
  return true;
}

void signals_interrupt_call(ucontext_t *context) {
  /* Calls that return EINTR. The kernel restarts some others whatever the handler's flags. */
  static const short calls[] = {SYS_read,    SYS_write,        SYS_readv,          SYS_writev,
                                SYS_open,    SYS_openat,       SYS_wait4,          SYS_waitid,
                                SYS_flock,   SYS_fcntl,        SYS_ioctl,          SYS_accept,
                                SYS_accept4, SYS_recvfrom,     SYS_recvmsg,        SYS_sendto,
                                SYS_sendmsg, SYS_mq_timedsend, SYS_mq_timedreceive};
  for (size_t i = 0; i < COUNT_OF(calls); i++) {
    if (arch_context_restarts(context) == calls[i]) arch_context_finish_call(context, -EINTR);
  }
}

static void dispatch(int signal, siginfo_t *info, void *context) {
  struct kernel_action action = actions[signal];
  /* Programs that chain to a handler of their own choosing may pass no siginfo. */
  if (!info || !context) {
    if (is_function(action.handler)) action.handler(signal, info, context);
    return;
  }
  if (fault_signals() & os_signal_bit(signal) && !screen(&action, info, context)) return;
  if (self_is_busy() && !is_fault(info) && defer(&action, info, context)) return;

  struct arch_registers registers = self.registers;
  bool slept = self.state & THREAD_ASLEEP;
  oscar_sleep_end();
  note_handler(&action);
  if (!(action.flags & SA_RESTART) && arch_context_pc(context) == self.restart_at) {
    self.restart_at = 0;
    if (arch_context_restarts(context) >= 0) signals_interrupt_call(context);
  }
  run_handler(action.handler, signal, info, context);
  self.registers = registers;
  arch_context_settle(context, -EINTR); /* so that a stop does not take it for its own doing */
  if (slept) self_fall_asleep();
}

/* ---- sigaction ---- */

static struct kernel_action stand_in(int signal, struct kernel_action action) {
  if (!is_function(action.handler))
    action = (struct kernel_action){.flags = SA_ONSTACK | SA_RESTART};
  if (!(action.flags & SIGNAL_HAS_RESTORER)) action.restorer = arch_signal_return;
  action.handler = dispatch;
  action.flags |= SA_SIGINFO | SIGNAL_HAS_RESTORER;
  action.mask &= ~spared;
  if (kept & os_signal_bit(signal)) action.flags &= ~(unsigned long)SA_RESETHAND;
  return action;
}

static long install(int signal, const struct kernel_action *action, struct kernel_action *old) {
  uint64_t bit = os_signal_bit(signal);
  if (!is_function(action->handler) && !(kept & bit)) {
    long error = kernel_sigaction(signal, action, old);
    if (!error) handled &= ~bit;
    return error;
  }
  struct kernel_action before = actions[signal], ours = stand_in(signal, *action);
  actions[signal] = *action;
  handled |= bit;
  long error = kernel_sigaction(signal, &ours, old);
  if (error) actions[signal] = before;
  return error;
}

static bool concerns_us(int signal, const struct kernel_action *action) {
  if (!action || action->handler == dispatch) return false;
  if (!is_function(action->handler) && !(handled & os_signal_bit(signal))) return false;
  return !os_in_borrowed_memory();
}

long signals_action(int signal, const struct kernel_action *action, struct kernel_action *old) {
  if (signal < 1 || signal > SIGNAL_MAX || signal == SIGNAL_SETXID || !judge_fault) {
    return kernel_sigaction(signal, action, old);
  }
  struct kernel_action theirs = actions[signal], found = {0};
  long error;
  if (concerns_us(signal, action)) {
    struct kernel_action wanted = *action;
    critical_enter();
    lock(LOCK_SIGNALS);
    theirs = actions[signal];
    error = install(signal, &wanted, &found);
    unlock(LOCK_SIGNALS);
    critical_leave();
  } else {
    error = kernel_sigaction(signal, action, &found);
  }
  if (found.handler == dispatch && kept & os_signal_bit(signal)) {
    found = theirs;
  } else if (found.handler == dispatch) {
    found.handler = theirs.handler;
    found.flags &= theirs.flags | ~(unsigned long)SA_SIGINFO;
  }
  if (!error && old) *old = found;
  return error;
}

void signals_keep(int signal) {
  kept |= os_signal_bit(signal);
  struct kernel_action inherited = {0};
  long error = kernel_sigaction(signal, NULL, &inherited);
  if (!error) error = install(signal, &inherited, NULL);
  if (error) os_fatal("can't handle faults", error);
}

void signals_start(enum verdict (*judge)(const siginfo_t *, ucontext_t *)) {
  judge_fault = judge;
  signals_keep(SIGSEGV);
}

void signals_spare_faults(void) {
  spared = os_signal_bit(SIGSEGV);
  os_signal_mask(SIG_UNBLOCK, spared);
}

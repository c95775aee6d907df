#include "threads/world.h"

#include <limits.h>

#include "base/lock.h"
#include "base/meta.h"
#include "base/os.h"
#include "threads/registry.h"
#include "threads/signals.h"

enum { MILLISECOND = 1000000, FIRST_ATTEMPT = 20 * MILLISECOND, SPINS = 400 };

/* exec discards pending signals with this code. With any other, a thread that was in execve when
 * its signal was sent would start the new program and die of it. */
enum { STOP_CODE = SI_TIMER };

static _Atomic uint32_t world_mutex;
static signal_handler glibc_handler;
static void *stack;
static _Atomic size_t population, runners;

void world_start(void) {
  stack = meta_alloc(META_MAX);
}

void world_lock(void) {
  critical_enter();
  for (uint32_t claim = MUTEX_HELD;; claim = MUTEX_WANTED) {
    uint32_t seen = MUTEX_FREE;
    if (atomic_compare_exchange_strong(&world_mutex, &seen, claim)) return;
    if (atomic_exchange(&world_mutex, MUTEX_WANTED) == MUTEX_FREE) return;
    critical_leave();
    /* A handler may jump away with a wake-up that was meant for the next waiter, so time out. */
    oscar_sleep_begin();
    os_wait(&world_mutex, MUTEX_WANTED, 100 * (uint64_t)MILLISECOND);
    oscar_sleep_end();
    critical_enter();
  }
}

void world_unlock(void) {
  mutex_release(&world_mutex);
  critical_leave();
}

/* ---- The stopped thread ---- */

/* Some calls reach the kernel without passing a wrapper: libc's own, such as the read behind fgets,
 * and inline ones. If the stop ended one, make it again here, asleep, where no later stop can. */
static void repeat_call(ucontext_t *context) {
  uintptr_t pc = arch_context_pc(context);
  long args[6];
  long number = os_readable(pc - ARCH_CALL_BYTES) ? arch_context_call(context, args) : -1;
  if (number < 0 || number == SYS_close || number == SYS_connect) return; /* not repeatable */
  signals_reopen_block();
  arch_context_finish_call(context, self_sleep_in_call(number, args));
}

/* The program's signals are blocked on the way in and out, so that each one that comes is either
 * counted here or sees the true context. Between, they must still choose this thread. */
static void park(ucontext_t *context) {
  bool our_eintr = arch_context_returned(context, -EINTR);
  struct arch_registers registers = self.registers;
  uint8_t outer_handlers = self.handlers_ran; /* a stop may land within this function */
  self.handlers_ran = 0;
  self.depth = 1;
  if (!our_eintr && arch_context_restarts(context) < 0) runners++;
  os_signal_mask(SIG_SETMASK, *(const uint64_t *)&context->uc_sigmask);
  self_catch_up();
  if (our_eintr && !self.handlers_ran) repeat_call(context);
  if (arch_context_restarts(context) >= 0) {
    signals_block_handled();
    self.restart_at = arch_context_pc(context);
    if (self.handlers_ran & RAN_HANDLER_WITHOUT_RESTART) signals_interrupt_call(context);
  }
  arch_context_settle(context, -EINTR);
  self.handlers_ran |= outer_handlers;
  self.registers = registers;
}

static void on_stop_signal(int signal, siginfo_t *info, void *context) {
  if (info->si_code != STOP_CODE) {
    if ((uintptr_t)glibc_handler > (uintptr_t)SIG_IGN) glibc_handler(signal, info, context);
    return;
  }
  if (atomic_fetch_and(&self.state, ~THREAD_SIGNALLED) & THREAD_ASLEEP) return;
  self.interrupted = true;
  if (self_is_busy()) {
    runners++;
  } else {
    park(context);
  }
}

/* ---- The stopping thread ---- */

/* glibc sets its handler once, before its first thread starts. */
static bool install_handler(void) {
  static struct kernel_action installed;
  struct kernel_action old = {0},
                       action = {on_stop_signal,
                                 SA_SIGINFO | SA_RESTART | SA_NODEFER | SIGNAL_HAS_RESTORER,
                                 arch_signal_return, signals_handled()};
  if (signals_need_alternate_stack()) action.flags |= SA_ONSTACK;
  if (action.flags == installed.flags && action.mask == installed.mask) return true;
  if (OS_TRY(SYS_rt_sigaction, SIGNAL_SETXID, &action, &old, sizeof action.mask))
    return installed.handler;
  if (old.handler != on_stop_signal) glibc_handler = old.handler;
  installed = action;
  return true;
}

static bool is_other(struct thread thread) {
  return thread.pointer != thread_current().pointer && *(volatile int *)thread_id(thread) > 0;
}

/* Returns 1 if the thread has yet to stop, 0 if it has, or -1 if it can't be told to. */
static int hold(struct thread thread) {
  struct self *other = thread_variable(thread, &self);
  uint32_t state = atomic_fetch_or(&other->state, THREAD_HOLD);
  if (state & THREAD_ASLEEP) return 0;
  if (state & (THREAD_SIGNALLED | THREAD_HOLD)) return 1;
  if (!install_handler()) return -1;

  siginfo_t info = {.si_signo = SIGNAL_SETXID, .si_code = STOP_CODE};
  other->state |= THREAD_SIGNALLED;
  int id = other->id ? other->id : *thread_id(thread);
  long error = OS_TRY(SYS_rt_tgsigqueueinfo, os_pid, id, SIGNAL_SETXID, &info);
  if (!error) return 1;
  other->state &= ~THREAD_SIGNALLED;
  /* It has just ended, or this is the child of a _Fork, whose lists still name the parent's. */
  if (error == -ESRCH || error == -EINVAL) {
    other->state |= THREAD_ASLEEP;
    return 0;
  }
  return -1;
}

static void await_arrival(uint32_t arrivals) {
  for (int spin = 0; spin < SPINS && self_arrivals == arrivals; spin++) arch_relax();
  /* A thread that ends instead of stopping tells nobody. */
  if (self_arrivals == arrivals) os_wait(&self_arrivals, arrivals, MILLISECOND);
}

enum outcome { STOPPED, TOO_SLOW, REFUSED };

/* A thread may start during a pass, after its turn and before its creator's. So the world is still
 * only after two passes in a row find nobody running. */
static enum outcome hold_all(uint64_t deadline) {
  for (int quiet_passes = 0; quiet_passes < 2;) {
    uint32_t arrivals = self_arrivals;
    size_t running = 0;
    size_t count = 0;
    for (struct thread thread = {0}; registry_next(&thread);) {
      if (!is_other(thread)) continue;
      int status = hold(thread);
      if (status < 0) return REFUSED;
      running += (size_t)status;
      count++;
    }
    RELAXED_STORE(population, count);
    quiet_passes = running ? 0 : quiet_passes + 1;
    if (running && os_now() > deadline) return TOO_SLOW;
    if (running) await_arrival(arrivals);
  }
  return STOPPED;
}

static void release_all(void) {
  for (struct thread thread = {0}; registry_next(&thread);) {
    struct self *other = thread_variable(thread, &self);
    if (other->state & THREAD_HOLD) other->state &= ~THREAD_HOLD;
  }
  self_releases++;
  os_wake(&self_releases, INT_MAX);
  mutex_release(registry_lock());
}

/* A thread with its signals blocked may be waiting for one that has stopped, as a new thread waits
 * for its creator. So a slow attempt lets everyone go, and the next waits twice as long. */
static bool stop(uint64_t patience) {
  for (uint64_t attempt = FIRST_ATTEMPT; attempt <= patience / 2; attempt *= 2) {
    if (!mutex_wait(registry_lock(), os_now() + attempt)) continue;
    runners = 0;
    enum outcome outcome = hold_all(os_now() + attempt);
    if (outcome == STOPPED) return true;
    release_all();
    if (outcome == REFUSED) break;
    os_wait(&self_releases, self_releases, MILLISECOND);
  }
  return false;
}

bool world_is_busy(void) {
  return RELAXED_LOAD(*registry_lock()) != MUTEX_FREE;
}

bool world_run(long (*function)(void *), void *argument, uint64_t patience, long *result) {
  bool alone = __libc_single_threaded;
  if (!stack || !(alone || stop(patience))) return false;

  uint64_t mask = signals_block_handled();
  arch_save_registers(&self.registers);
  *result = arch_call_on_stack(function, argument, (uintptr_t)stack + META_MAX);
  if (!alone) release_all();
  os_signal_mask(SIG_SETMASK, mask);
  return true;
}

struct world_census world_census(void) {
  size_t all = RELAXED_LOAD(population), running = min_size(RELAXED_LOAD(runners), all);
  return (struct world_census){all - running, running};
}

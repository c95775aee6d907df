/* Interposes the calls that set a signal's action. The patched glibc has one hook below them all.
 */
#include <signal.h>
#include <string.h>

#include "preload/route.h"
#include "preload/symbols.h"
#include "threads/signals.h"

enum { FIRST_RESERVED = 32 };

EXPORT int sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
  if (signal == FIRST_RESERVED || signal == SIGNAL_SETXID) return (int)libc_result(-EINVAL);
  struct kernel_action wanted = {.restorer = arch_signal_return}, found;
  if (action) {
    wanted.handler = action->sa_sigaction;
    wanted.flags = (unsigned)action->sa_flags | SIGNAL_HAS_RESTORER;
    memcpy(&wanted.mask, &action->sa_mask, sizeof wanted.mask);
  }
  long error = signals_action(signal, action ? &wanted : NULL, &found);
  if (!error && old) {
    *old = (struct sigaction){
        .sa_sigaction = found.handler, .sa_flags = (int)found.flags, .sa_restorer = found.restorer};
    memcpy(&old->sa_mask, &found.mask, sizeof found.mask);
  }
  return (int)libc_result(error);
}
ALIAS(__sigaction, sigaction);

/* libc knows the flags and masks of the older calls, so let it make them and take over after. */
static sighandler_t set_through_libc(const char *name, int signal, sighandler_t handler) {
  struct kernel_action before;
  long error = signals_action(signal, NULL, &before);
  if (error) return (sighandler_t)libc_result(error);
  sighandler_t old = ((sighandler_t(*)(int, sighandler_t))symbol_in_libc(name))(signal, handler);
  if (old == SIG_ERR) return old;
  signals_adopt(signal);
  return old == SIG_HOLD ? old : (sighandler_t)(uintptr_t)before.handler;
}

EXPORT sighandler_t signal(int signal, sighandler_t handler) {
  return set_through_libc("ssignal", signal, handler);
}
ALIAS(bsd_signal, signal);
ALIAS(ssignal, signal);

EXPORT sighandler_t sysv_signal(int signal, sighandler_t handler) {
  return set_through_libc("sysv_signal", signal, handler);
}
ALIAS(__sysv_signal, sysv_signal);

EXPORT sighandler_t sigset(int signal, sighandler_t handler) {
  return set_through_libc("sigset", signal, handler);
}

EXPORT int sigignore(int signal) {
  return set_through_libc("ssignal", signal, SIG_IGN) == SIG_ERR ? -1 : 0;
}

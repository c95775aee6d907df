/* Interposes syscall(), and the blocking calls that are not cancellation points, which the patched
 * glibc would otherwise not see. */

#include <signal.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <unistd.h>

#include "fork.h"
#include "preload/interposed.h"
#include "preload/route.h"
#include "threads/self.h"
#include "threads/signals.h"

static long dispatch(long number, const long args[6]) {
  switch (number) {
    case SYS_mmap:
      return interposed_mmap(args);
    case SYS_munmap:
      return interposed_munmap(args);
    case SYS_mremap:
      return interposed_mremap(args);
    case SYS_mprotect:
    case SYS_pkey_mprotect:
      return interposed_mprotect(number, args);
    case SYS_madvise:
      return interposed_madvise(args);
    case SYS_setrlimit:
      if ((int)args[0] != RLIMIT_AS) return arch_syscall(number, args);
      return interposed_prlimit(OS_ARGS(0, args[0], args[1], NULL));
    case SYS_prlimit64:
      return interposed_prlimit(args);
    case SYS_prctl:
      return interposed_prctl(args);
    case SYS_seccomp:
      return interposed_seccomp(args);
    case SYS_fork:
      return fork_process((struct fork_call){.number = SYS_fork});
    case SYS_clone:
      return interposed_clone(args);
    case SYS_clone3:
      return interposed_clone3(args);
    case SYS_rt_sigaction:
      if (args[3] != sizeof(uint64_t) || (args[1] && !os_readable((uintptr_t)args[1]))) {
        return arch_syscall(number, args);
      }
      return signals_action((int)args[0], (const void *)args[1], (void *)args[2]);
    /* A vfork child that fell asleep and never woke would leave its parent marked so. */
    case SYS_execve:
    case SYS_execveat:
      return interposed_exec(number, args);
    case SYS_exit:
    case SYS_exit_group:
    case SYS_arch_prctl: /* may move the thread's state */
      return arch_syscall(number, args);
    default:
      return self_sleep_in_call(number, args);
  }
}

EXPORT long syscall(long number, ...) {
  long args[6];
  va_list rest;
  va_start(rest, number);
  for (int i = 0; i < 6; i++) args[i] = va_arg(rest, long);
  va_end(rest);
  return libc_result(route_is_active() ? dispatch(number, args) : arch_syscall(number, args));
}

#ifdef OSCAR_IN_LIBC
#define SLEEPS(name, number)                                             \
  EXPORT long sleeps_##name(long, long, long, long) __asm__(#name);      \
  EXPORT long sleeps_##name(long a, long b, long c, long d) {            \
    return libc_result(self_sleep_in_call(number, OS_ARGS(a, b, c, d))); \
  }
SLEEPS(sendfile, SYS_sendfile)
SLEEPS(sendfile64, SYS_sendfile)
SLEEPS(semtimedop, SYS_semtimedop)

EXPORT long sleeps_semop(long, long, long) __asm__("semop");
EXPORT long sleeps_semop(long id, long operations, long count) {
  return libc_result(self_sleep_in_call(SYS_semtimedop, OS_ARGS(id, operations, count, NULL)));
}
#endif

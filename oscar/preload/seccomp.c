/* Interposes the calls that install seccomp filters, so that Oscar knows which calls they forbid.
 */
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>

#include "heap/resident.h"
#include "preload/interposed.h"
#include "preload/route.h"
#include "shadow/quota.h"

/* libseccomp probes the kernel with null programs. */
static bool is_readable_program(const struct sock_fprog *program) {
  if (!program || !os_readable((uintptr_t)program) || !os_readable((uintptr_t)&program->filter))
    return false;
  return program->len && program->len <= BPF_MAXINSNS && program->filter &&
         os_readable((uintptr_t)program->filter) &&
         os_readable((uintptr_t)&program->filter[program->len - 1]);
}

static long install_filter(long number, const long args[6], unsigned long flags) {
  const struct sock_fprog *program = (const struct sock_fprog *)args[2];
  if (!route_is_active() || !is_readable_program(program) || os_in_borrowed_memory()) {
    return arch_syscall(number, args);
  }
  quota_read_limits();
  struct sandbox_filter *filter = sandbox_add(program, flags & SECCOMP_FILTER_FLAG_TSYNC);
  if (!filter) return -ENOMEM;
  if (!sandbox_permits(SYS_rt_sigreturn, OS_ARGS(0))) resident_stop_timer();
  long result = arch_syscall(number, args);
  /* A positive result is a listener's descriptor, or the thread that could not be synchronised. */
  if (result < 0 || (result && !(flags & SECCOMP_FILTER_FLAG_NEW_LISTENER)))
    sandbox_withdraw(filter);
  return result;
}

long interposed_seccomp(const long args[6]) {
  if ((unsigned)args[0] == SECCOMP_SET_MODE_STRICT && !args[1] && !args[2]) resident_stop_timer();
  if ((unsigned)args[0] != SECCOMP_SET_MODE_FILTER) return arch_syscall(SYS_seccomp, args);
  return install_filter(SYS_seccomp, args, (unsigned)args[1]);
}

long interposed_prctl(const long args[6]) {
  if ((int)args[0] == PR_SET_SECCOMP && args[1] == SECCOMP_MODE_STRICT) resident_stop_timer();
  if ((int)args[0] != PR_SET_SECCOMP || args[1] != SECCOMP_MODE_FILTER)
    return arch_syscall(SYS_prctl, args);
  return install_filter(SYS_prctl, args, 0);
}

EXPORT int prctl(int option, ...) {
  long args[6] = {option};
  va_list rest;
  va_start(rest, option);
  for (int i = 1; i < 5; i++) args[i] = va_arg(rest, long);
  va_end(rest);
  return (int)libc_result(interposed_prctl(args));
}

/* Interposes the calls by which a program confines itself: address limits and seccomp filters. */
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "preload/interposed.h"
#include "preload/route.h"
#include "report/report.h"
#include "shadow/quota.h"

/* Aliases count toward RLIMIT_AS. If they alone would fill the new limit, the program's next
 * mapping would fail, though it uses a fraction of that in memory. */
long interposed_prlimit(const long args[6]) {
  const struct rlimit *wanted = (const struct rlimit *)args[2];
  bool own = !(pid_t)args[0] || (pid_t)args[0] == os_pid;
  if ((int)args[1] != RLIMIT_AS || !own || !wanted || !os_readable((uintptr_t)wanted)) {
    return arch_syscall(SYS_prlimit64, args);
  }
  size_t padded = quota_pad_address_limit(wanted->rlim_cur);
  if (padded != wanted->rlim_cur && wanted->rlim_cur <= wanted->rlim_max) {
    struct rlimit limit = {padded, max_size(padded, wanted->rlim_max)};
    if (OS_CALL(SYS_prlimit64, args[0], RLIMIT_AS, &limit, args[3]) == 0) {
      report_notice(NOTICE_LIMIT_RAISED);
      return 0;
    }
  }
  return arch_syscall(SYS_prlimit64, args);
}

EXPORT int prlimit(pid_t pid, __rlimit_resource_t resource, const struct rlimit *limit,
                   struct rlimit *old) {
  return (int)libc_result(interposed_prlimit(OS_ARGS(pid, resource, limit, old)));
}
ALIAS(prlimit64, prlimit);

EXPORT int setrlimit(__rlimit_resource_t resource, const struct rlimit *limit) {
  return (int)libc_result(interposed_prlimit(OS_ARGS(0, resource, limit, NULL)));
}
ALIAS(setrlimit64, setrlimit);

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
  long result = arch_syscall(number, args);
  /* A positive result is a listener's descriptor, or the thread that could not be synchronised. */
  if (result < 0 || (result && !(flags & SECCOMP_FILTER_FLAG_NEW_LISTENER)))
    sandbox_withdraw(filter);
  return result;
}

long interposed_seccomp(const long args[6]) {
  if ((unsigned)args[0] != SECCOMP_SET_MODE_FILTER) return arch_syscall(SYS_seccomp, args);
  return install_filter(SYS_seccomp, args, (unsigned)args[1]);
}

long interposed_prctl(const long args[6]) {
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

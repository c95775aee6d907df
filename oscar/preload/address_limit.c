/* Interposes the calls that set RLIMIT_AS.
 *
 * Aliases count toward it. If they alone would fill a new limit, the program's next mapping would
 * fail, though it uses a fraction of that in memory. So the limit is padded, until the next exec.
 */
#include <sys/resource.h>
#include <unistd.h>

#include "preload/exec.h"
#include "preload/interposed.h"
#include "preload/route.h"
#include "report/report.h"
#include "shadow/quota.h"

/* What the program asked for, and what the kernel got instead. Both zero if nothing is padded. */
static struct rlimit requested, padded;

static bool is_padded(const struct rlimit *limit) {
  return padded.rlim_cur && limit->rlim_cur == padded.rlim_cur &&
         limit->rlim_max == padded.rlim_max;
}

long address_limit_exec(long number, const long args[6]) {
  struct rlimit now = {0};
  /* A vfork child, or another process, may have set a limit since. */
  bool restore =
      padded.rlim_cur && OS_CALL(SYS_prlimit64, 0, RLIMIT_AS, 0, &now) == 0 && is_padded(&now);
  /* A search of PATH fails many times, and a lowered hard limit may not go up again. */
  if (restore && number == SYS_execve && OS_TRY(SYS_access, args[0], F_OK) == -ENOENT)
    return -ENOENT;
  long error = restore ? OS_CALL(SYS_prlimit64, 0, RLIMIT_AS, &requested, 0) : 0;
  if (error) return error;
  error = arch_syscall(number, args);
  if (restore && OS_CALL(SYS_prlimit64, 0, RLIMIT_AS, &padded, 0))
    report_notice(NOTICE_ADDRESS_LIMIT);
  return error;
}

long interposed_prlimit(const long args[6]) {
  const struct rlimit *given = (const struct rlimit *)args[2];
  struct rlimit *old = (struct rlimit *)args[3];
  bool own = !(pid_t)args[0] || (pid_t)args[0] == os_pid;
  if ((int)args[1] != RLIMIT_AS || !own) return arch_syscall(SYS_prlimit64, args);
  /* A vfork child is about to exec. */
  bool sets = given && os_readable((uintptr_t)given) && !os_in_borrowed_memory();
  struct rlimit wanted = sets ? *given : (struct rlimit){0}, roomy = wanted;
  if (sets) roomy.rlim_cur = quota_pad_address_limit(wanted.rlim_cur);
  roomy.rlim_max = max_size(roomy.rlim_cur, roomy.rlim_max);
  bool pad = roomy.rlim_cur != wanted.rlim_cur && wanted.rlim_cur <= wanted.rlim_max &&
             exec_is_hooked() && OS_CALL(SYS_prlimit64, 0, RLIMIT_AS, &roomy, old) == 0;
  long error = pad ? 0 : arch_syscall(SYS_prlimit64, args);
  if (error) return error;
  if (old && is_padded(old)) *old = requested;
  if (!sets) return 0;
  requested = wanted;
  padded = pad ? roomy : (struct rlimit){0};
  if (pad) report_notice(NOTICE_LIMIT_RAISED);
  report_flush();
  return 0;
}

EXPORT int getrlimit(__rlimit_resource_t resource, struct rlimit *limit) {
  return (int)libc_result(interposed_prlimit(OS_ARGS(0, resource, NULL, limit)));
}
ALIAS(getrlimit64, getrlimit);

EXPORT int prlimit(pid_t pid, __rlimit_resource_t resource, const struct rlimit *limit,
                   struct rlimit *old) {
  return (int)libc_result(interposed_prlimit(OS_ARGS(pid, resource, limit, old)));
}
ALIAS(prlimit64, prlimit);

EXPORT int setrlimit(__rlimit_resource_t resource, const struct rlimit *limit) {
  return (int)libc_result(interposed_prlimit(OS_ARGS(0, resource, limit, NULL)));
}
ALIAS(setrlimit64, setrlimit);

/* Interposes the calls that set RLIMIT_AS.
 *
 * Aliases count toward it. If they alone would fill a new limit, the program's next mapping would
 * fail, though it uses a fraction of that in memory. So the limit is padded, until the next exec.
 */
#include <fcntl.h>
#include <sys/resource.h>

#include "preload/interposed.h"
#include "preload/redirect.h"
#include "preload/route.h"
#include "report/report.h"
#include "shadow/quota.h"

static struct rlimit requested;
static bool padded;

void interposed_before_exec(void) {
  long error = padded ? OS_CALL(SYS_prlimit64, 0, RLIMIT_AS, &requested, 0) : 0;
  /* EPERM means that someone else has lowered it further. */
  if (error && error != -EPERM) os_fatal("can't restore RLIMIT_AS", error);
}

static int replacement_execveat(int directory, const char *path, char *const arguments[],
                                char *const environment[], int flags) {
  interposed_before_exec();
  return (int)libc_result(OS_CALL(SYS_execveat, directory, path, arguments, environment, flags));
}

static int replacement_execve(const char *path, char *const arguments[],
                              char *const environment[]) {
  interposed_before_exec();
  return (int)libc_result(OS_CALL(SYS_execve, path, arguments, environment));
}

static int replacement_fexecve(int file, char *const arguments[], char *const environment[]) {
  if (file < 0 || !arguments || !environment) return (int)libc_result(-EINVAL);
  return replacement_execveat(file, "", arguments, environment, AT_EMPTY_PATH);
}

static bool hook_exec(void) {
  static bool hooked;
  return hooked = hooked || (redirect("execve", (uintptr_t)replacement_execve) &&
                             redirect("execveat", (uintptr_t)replacement_execveat) &&
                             redirect("fexecve", (uintptr_t)replacement_fexecve));
}

long interposed_prlimit(const long args[6]) {
  const struct rlimit *given = (const struct rlimit *)args[2];
  bool own = !(pid_t)args[0] || (pid_t)args[0] == os_pid;
  /* A vfork child is about to exec. */
  if ((int)args[1] != RLIMIT_AS || !own || !given || !os_readable((uintptr_t)given) ||
      os_in_borrowed_memory()) {
    return arch_syscall(SYS_prlimit64, args);
  }
  struct rlimit wanted = *given,
                roomy = {quota_pad_address_limit(wanted.rlim_cur), wanted.rlim_max};
  roomy.rlim_max = max_size(roomy.rlim_cur, roomy.rlim_max);
  bool pad = roomy.rlim_cur != wanted.rlim_cur && wanted.rlim_cur <= wanted.rlim_max &&
             hook_exec() && OS_CALL(SYS_prlimit64, 0, RLIMIT_AS, &roomy, args[3]) == 0;
  long error = pad ? 0 : arch_syscall(SYS_prlimit64, args);
  if (error) return error;
  requested = wanted;
  padded = pad;
  if (pad) report_notice(NOTICE_LIMIT_RAISED);
  report_flush();
  return 0;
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

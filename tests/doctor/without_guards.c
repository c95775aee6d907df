/* Runs a command as if the kernel had no guard regions. */
#include <errno.h>
#include <seccomp.h>
#include <unistd.h>

enum { GUARD_INSTALL = 102 };

int main(int argc, char **argv) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  if (argc < 2 || !filter ||
      seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(madvise), 1,
                       SCMP_A2(SCMP_CMP_EQ, GUARD_INSTALL, 0)) ||
      seccomp_load(filter)) {
    return 1;
  }
  return execv(argv[1], argv + 1);
}

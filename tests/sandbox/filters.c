#include "sandbox/filters.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#include "support/memory.h"

enum { LAST_CALL = 450 /* the newest that the real lists know */ };

#define HAS_BITS(argument, bits) SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, bits, bits)
#define ONLY_BITS(argument, bits) SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, ~(uint64_t)(bits), 0)

static scmp_filter_ctx filter;

static void begin(uint32_t default_action) {
  filter = seccomp_init(default_action);
  CHECK(filter != NULL);
}

static void rule(uint32_t action, int call, struct scmp_arg_cmp condition) {
  CHECK_EQ(seccomp_rule_add_array(filter, action, call, 1, &condition), 0);
}

static void load(void) {
  CHECK_EQ(seccomp_load(filter), 0);
  seccomp_release(filter);
}

/* `names` starts and ends with a space. */
static bool listed(int call, const char *names) {
  char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, call);
  char *word = NULL;
  CHECK(asprintf(&word, " %s ", name == NULL ? "?" : name) > 0);
  const bool found = strstr(names, word) != NULL;
  free(word);
  free(name);
  return found;
}

static void rule_for(uint32_t action, const char *names) {
  for (int call = 0; call <= LAST_CALL; call++) {
    CHECK(!listed(call, names) || seccomp_rule_add(filter, action, call, 0) == 0);
  }
}

static void allow_all_but(const char *names) {
  for (int call = 0; call <= LAST_CALL; call++) {
    CHECK(listed(call, names) || seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0) == 0);
  }
}

/* Neither Docker nor systemd allows these, nor numbers without a name. */
#define PRIVILEGED_OR_OBSOLETE                                                                   \
  " ? _sysctl acct afs_syscall bpf clock_settime create_module delete_module fanotify_init"      \
  " finit_module fsconfig fsmount fsopen fspick get_kernel_syms getpmsg init_module ioperm iopl" \
  " kexec_file_load kexec_load lookup_dcookie mount mount_setattr move_mount nfsservctl"         \
  " open_by_handle_at open_tree perf_event_open pidfd_getfd pivot_root putpmsg query_module"     \
  " quotactl quotactl_fd reboot security setdomainname sethostname settimeofday swapoff swapon"  \
  " sysfs syslog tuxcall umount2 uselib ustat vhangup vserver "

/* Docker's default profile, for a container with the default capabilities. */
static void docker(void) {
  begin(SCMP_ACT_ERRNO(EPERM));
  allow_all_but(PRIVILEGED_OR_OBSOLETE
                "add_key clone clone3 get_mempolicy kcmp keyctl mbind migrate_pages move_pages"
                " process_madvise request_key set_mempolicy set_mempolicy_home_node setns unshare"
                " userfaultfd ");
  const uint64_t namespaces = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC |
                              CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET;
  rule(SCMP_ACT_ALLOW, SYS_clone, ONLY_BITS(0, ~namespaces));
  rule_for(SCMP_ACT_ERRNO(ENOSYS), " clone3 ");
  load();
  CHECK_EQ(raw_syscall(SYS_process_madvise, -1, 0, 0, 0), -EPERM);
}

/* SystemCallFilter=@system-service, as of systemd 252. */
static void systemd(void) {
  begin(SCMP_ACT_KILL_PROCESS);
  allow_all_but(PRIVILEGED_OR_OBSOLETE
                "adjtimex chroot clock_adjtime fanotify_mark landlock_add_rule"
                " landlock_create_ruleset landlock_restrict_self memfd_secret mincore modify_ldt"
                " pkey_alloc pkey_free pkey_mprotect process_mrelease ptrace seccomp ");
  load();
}

static void restrict_openssh_memory(void) {
  for (int advice = 0; advice < 128; advice++) {
    const bool allowed = advice == MADV_NORMAL || advice == MADV_FREE || advice == MADV_DONTNEED ||
                         advice == MADV_DONTFORK || advice == MADV_DONTDUMP ||
                         advice == MADV_WIPEONFORK;
    rule(allowed ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(EINVAL), SYS_madvise,
         SCMP_A2(SCMP_CMP_EQ, advice, 0));
  }
  const uint64_t flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_FIXED_NOREPLACE;
  for (uint64_t flag = 1; flag <= UINT32_MAX; flag *= 2) {
    if ((flag & flags) == 0) {
      rule(SCMP_ACT_ERRNO(EINVAL), SYS_mmap, HAS_BITS(3, flag));
    }
  }
  const struct scmp_arg_cmp no_exec = ONLY_BITS(2, PROT_READ | PROT_WRITE);
  CHECK_EQ(seccomp_rule_add(filter, SCMP_ACT_ALLOW, SYS_mmap, 2, no_exec, ONLY_BITS(3, flags)), 0);
  rule(SCMP_ACT_ALLOW, SYS_mprotect, no_exec);
}

/* sshd before authentication, from OpenSSH 9.3 on, less the socket calls that later releases add.
 * It forbids even rt_sigreturn and sched_yield. */
static void openssh(void) {
  static const int futex_operations[] = {FUTEX_WAIT,        FUTEX_WAIT_BITSET, FUTEX_WAKE,
                                         FUTEX_WAKE_BITSET, FUTEX_REQUEUE,     FUTEX_CMP_REQUEUE};
  set_limit(RLIMIT_FSIZE, 0);
  set_limit(RLIMIT_NOFILE, 0);
  set_limit(RLIMIT_NPROC, 0);
  CHECK_EQ(seccomp_api_set(1), 0); /* load it with prctl, as sshd does */
  begin(SCMP_ACT_KILL);
  rule_for(SCMP_ACT_ERRNO(EACCES),
           " fstat lstat newfstatat open openat shmat shmdt shmget stat statx ");
  rule_for(SCMP_ACT_ALLOW,
           " brk clock_gettime clock_nanosleep close exit exit_group geteuid getpgid getpid"
           " getrandom gettid gettimeofday getuid mremap munmap nanosleep poll ppoll pselect6 read"
           " rt_sigprocmask select shutdown time write writev ");
  for (size_t i = 0; i < COUNT(futex_operations); i++) {
    rule(SCMP_ACT_ALLOW, SYS_futex,
         SCMP_A1(SCMP_CMP_MASKED_EQ, (uint64_t)FUTEX_CMD_MASK, futex_operations[i]));
  }
  restrict_openssh_memory();
  load();
  CHECK_EQ(raw_syscall(SYS_madvise, 0, 0, GUARD_INSTALL, 0), -EINVAL);
  CHECK_EQ(raw_syscall(SYS_mmap, 0, PAGE, PROT_READ, MAP_SHARED | MAP_ANONYMOUS), -EINVAL);
}

static void check_no_new_code(void) {
  CHECK(mprotect(map_pages(PAGE, PROT_WRITE, MAP_PRIVATE), PAGE, PROT_EXEC) != 0);
}

/* MemoryDenyWriteExecute=yes, as systemd does it on kernels without PR_SET_MDWE. */
static void deny_write_execute(void) {
  begin(SCMP_ACT_ALLOW);
  rule(SCMP_ACT_ERRNO(EPERM), SYS_mmap, HAS_BITS(2, PROT_WRITE | PROT_EXEC));
  rule(SCMP_ACT_ERRNO(EPERM), SYS_mprotect, HAS_BITS(2, PROT_EXEC));
  rule(SCMP_ACT_ERRNO(EPERM), SYS_pkey_mprotect, HAS_BITS(2, PROT_EXEC));
  rule(SCMP_ACT_ERRNO(EPERM), SYS_shmat, HAS_BITS(2, SHM_EXEC));
  load();
  check_no_new_code();
}

static void mdwe(void) {
  enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 };
  if (prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0) != 0) {
    skip("this kernel has no PR_SET_MDWE");
  }
  check_no_new_code();
}

/* What a kernel before 6.13 answers. */
static void no_guards(void) {
  begin(SCMP_ACT_ALLOW);
  rule(SCMP_ACT_ERRNO(EINVAL), SYS_madvise, SCMP_A2(SCMP_CMP_GE, GUARD_INSTALL, 0));
  load();
}

static void no_process_madvise(void) {
  begin(SCMP_ACT_ALLOW);
  rule_for(SCMP_ACT_KILL_PROCESS, " process_madvise userfaultfd ");
  load();
}

static void guards_kill(void) {
  begin(SCMP_ACT_ALLOW);
  rule(SCMP_ACT_KILL_PROCESS, SYS_madvise, SCMP_A2(SCMP_CMP_GE, GUARD_INSTALL, 0));
  load();
}

const struct sandbox sandboxes[] = {
    {"docker", docker},
    {"systemd", systemd},
    {"openssh", openssh},
    {"deny_write_execute", deny_write_execute},
    {"mdwe", mdwe},
    {"no_guards", no_guards},
    {"no_process_madvise", no_process_madvise},
    {"guards_kill", guards_kill},
};

#include "base/os.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

enum { PIDFD_SELF_THREAD = -10000, NANOSECONDS = 1000000000 };

long os_pid;

void os_fatal(const char *what, long error) {
  struct text text = {0};
  text_add(&text, "oscar: fatal: ");
  text_add(&text, what);
  if (error) {
    text_add(&text, " (error ");
    text_add_number(&text, (uint64_t)-error);
    text_add(&text, ")");
  }
  text_add(&text, "\n");
  OS_TRY(SYS_write, STDERR_FILENO, text.bytes, text.length); /* nobody is left to tell */

  /* Locks may be held and the heap may be missing, so neither a handler nor libc may run. */
  const long default_action[4] = {0};
  if (OS_TRY(SYS_rt_sigaction, SIGABRT, default_action, 0, 8) == 0) {
    os_signal_mask(SIG_UNBLOCK, os_signal_bit(SIGABRT));
    OS_TRY(SYS_kill, OS_CALL(SYS_getpid, 0), SIGABRT);
  }
  for (;;) OS_CALL(SYS_exit_group, 128 + SIGABRT);
}

void *os_map_anywhere(size_t bytes) {
  long at = OS_CALL(SYS_mmap, 0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  return os_failed(at) ? NULL : (void *)at;
}

/* Kernels before 4.17, and some emulators, take MAP_FIXED_NOREPLACE for a hint. */
static long check_placed(long result, uintptr_t at, size_t bytes) {
  if (os_failed(result)) return result;
  if ((uintptr_t)result == at) return 0;
  os_unmap((uintptr_t)result, bytes);
  return -EEXIST;
}

static long map_private(uintptr_t at, size_t bytes, int protection) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  return check_placed(OS_CALL(SYS_mmap, at, bytes, protection, flags, -1), at, bytes);
}

long os_map_private(uintptr_t at, size_t bytes) {
  return map_private(at, bytes, PROT_READ | PROT_WRITE);
}

long os_reserve(uintptr_t at, size_t bytes) {
  return map_private(at, bytes, PROT_NONE);
}

long os_map_shared(uintptr_t at, size_t bytes) {
  int flags = MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  long error =
      check_placed(OS_TRY(SYS_mmap, at, bytes, PROT_READ | PROT_WRITE, flags, -1), at, bytes);
  if (error) return error;
  error = OS_TRY(SYS_madvise, at, bytes, MADV_DONTFORK);
  if (error) os_unmap(at, bytes);
  return error;
}

long os_move(uintptr_t from, size_t bytes, uintptr_t to, size_t new_bytes) {
  long result = OS_TRY(SYS_mremap, from, bytes, new_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, to);
  return os_failed(result) ? result : 0;
}

long os_alias(uintptr_t from, size_t bytes, uintptr_t to) {
  return os_move(from, 0, to, bytes);
}

bool os_extend(uintptr_t end, size_t bytes) {
  return !os_failed(OS_TRY(SYS_mremap, end - PAGE, PAGE, PAGE + bytes, 0));
}

bool os_try_unmap(uintptr_t at, size_t bytes) {
  long error = OS_CALL(SYS_munmap, at, bytes);
  if (error && error != -ENOMEM) os_fatal("munmap failed", error);
  return !error;
}

void os_unmap(uintptr_t at, size_t bytes) {
  if (!os_try_unmap(at, bytes)) os_fatal("munmap failed", -ENOMEM);
}

bool os_protect(uintptr_t at, size_t bytes, int protection) {
  return OS_TRY(SYS_mprotect, at, bytes, protection) == 0;
}

bool os_advise_many(const struct iovec *ranges, size_t count, int advice) {
  static _Atomic bool too_old; /* the kernel does not know PIDFD_SELF_THREAD */
  size_t total = 0;
  for (size_t i = 0; i < count; i++) total += ranges[i].iov_len;
  if (count > 1 && !RELAXED_LOAD(too_old) && sandbox_is_known()) {
    long done = OS_TRY(SYS_process_madvise, PIDFD_SELF_THREAD, ranges, count, advice);
    if (done == (long)total) return true;
    if (done == -EBADF || done == -ENOSYS) too_old = true;
  }
  for (size_t i = 0; i < count; i++) {
    if (!os_advise((uintptr_t)ranges[i].iov_base, ranges[i].iov_len, advice)) return false;
  }
  return true;
}

/* The kernel copies the set in before it rejects `how`, and every sandbox allows this call. */
bool os_readable(uintptr_t at) {
  return OS_CALL(SYS_rt_sigprocmask, -1, at, 0, 8) == -EINVAL;
}

size_t os_limit(int resource, size_t unknown) {
  struct rlimit limit = {0};
  return OS_TRY(SYS_prlimit64, 0, resource, 0, &limit) ? unknown : limit.rlim_cur;
}

bool os_swap_in_use(void) {
  struct sysinfo info = {0};
  return OS_TRY(SYS_sysinfo, &info) != 0 || info.freeswap != info.totalswap;
}

long os_open(const char *path) {
  if (!sandbox_permits(SYS_close, OS_ARGS(0))) return -EPERM;
  return OS_TRY(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

/* Linux releases the descriptor whatever close returns, and Oscar's hold nothing to flush. */
void os_close(long descriptor) {
  OS_TRY(SYS_close, descriptor);
}

void os_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t nanoseconds) {
  struct timespec timeout = {(time_t)(nanoseconds / NANOSECONDS),
                             (long)(nanoseconds % NANOSECONDS)};
  long error =
      OS_CALL(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, nanoseconds ? &timeout : NULL);
  if (error && error != -EAGAIN && error != -EINTR && error != -ETIMEDOUT) {
    os_fatal("futex wait failed", error);
  }
}

void os_wake(_Atomic uint32_t *word, int count) {
  long result = OS_CALL(SYS_futex, word, FUTEX_WAKE_PRIVATE, count);
  if (os_failed(result)) os_fatal("futex wake failed", result);
}

/* The one way for this to fail is a sandbox, which then keeps the program's mask fixed too. */
uint64_t os_signal_mask(int how, uint64_t signals) {
  uint64_t old = 0;
  return OS_TRY(SYS_rt_sigprocmask, how, &signals, &old, sizeof old) ? 0 : old;
}

/* __clock_gettime is libc's own: a preloaded clock_gettime may allocate, or lie. */
int libc_clock_gettime(clockid_t clock, struct timespec *now) __asm__("__clock_gettime");

uint64_t os_now(void) {
  struct timespec now;
  if (libc_clock_gettime(CLOCK_MONOTONIC, &now)) os_fatal("clock_gettime failed", -errno);
  return (uint64_t)now.tv_sec * NANOSECONDS + (uint64_t)now.tv_nsec;
}

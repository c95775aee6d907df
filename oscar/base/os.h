/* The contract of every kernel primitive that the runtime uses. docs/deploying.md lists the calls.
 *
 * None of them touches errno, allocates, or is a cancellation point. One that returns `long`
 * returns -errno on failure. One that returns bool leaves things as they were on failure. */
#ifndef OSCAR_BASE_OS_H
#define OSCAR_BASE_OS_H

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "base/arch.h"
#include "base/sandbox.h"

/* Newer than the oldest supported headers. */
enum { ADVICE_POPULATE_READ = 22, ADVICE_POPULATE_WRITE = 23 };
enum { ADVICE_GUARD = 102, ADVICE_UNGUARD = 103 };

#define OS_ARGS_(a, b, c, d, e, f, ...) \
  ((const long[6]){(long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)})
#define OS_ARGS(...) OS_ARGS_(__VA_ARGS__, 0, 0, 0, 0, 0, 0)

/* A call that Oscar can't work without, or that the program itself asked for. */
#define OS_CALL(number, ...) arch_syscall(number, OS_ARGS(__VA_ARGS__))

/* A call that Oscar can do without. It fails with EPERM if a known filter forbids it. */
#define OS_TRY(number, ...) os_try(number, OS_ARGS(__VA_ARGS__))

INLINE long os_try(long number, const long args[6]) {
  return sandbox_permits(number, args) ? arch_syscall(number, args) : -EPERM;
}

INLINE bool os_failed(long result) {
  return (unsigned long)result > -4096UL;
}

/* Ends the process with SIGABRT, for a failure that has no safe way on. */
_Noreturn void os_fatal(const char *what, long error);

/* ---- Memory ---- */

/* Zeroed private memory, or NULL. */
void *os_map_anywhere(size_t bytes);

/* Map zeroed memory at `at`. They fail with EEXIST rather than replace a mapping. Shared memory is
 * left out of fork children, and so are its aliases. */
MUST_USE long os_map_private(uintptr_t at, size_t bytes);
MUST_USE long os_map_shared(uintptr_t at, size_t bytes);

/* Keeps others from mapping the range, with the same EEXIST. */
MUST_USE long os_reserve(uintptr_t at, size_t bytes);

/* Maps the shared pages at `from` again at `to`, replacing what was there. */
MUST_USE long os_alias(uintptr_t from, size_t bytes, uintptr_t to);

/* Moves pages to `to`, replacing what was there, and leaves `from` unmapped. */
MUST_USE long os_move(uintptr_t from, size_t bytes, uintptr_t to, size_t new_bytes);

/* Lengthens the mapping that ends at `end`. This works at the mapping limit. */
MUST_USE bool os_extend(uintptr_t end, size_t bytes);

/* Fails only if it would split a mapping at the mapping limit. */
MUST_USE bool os_try_unmap(uintptr_t at, size_t bytes);

/* For ranges that split no mapping. */
void os_unmap(uintptr_t at, size_t bytes);

MUST_USE bool os_protect(uintptr_t at, size_t bytes, int protection);

/* Any advice may be refused: by an old kernel, for locked memory, or by a sandbox. Where it only
 * saves time or memory, the caller goes on without it. */
INLINE bool os_advise(uintptr_t at, size_t bytes, int advice) {
  return OS_TRY(SYS_madvise, at, bytes, advice) == 0;
}

/* The same advice for many ranges, in one call where no sandbox could forbid that. On failure, some
 * of the ranges may have had it. */
MUST_USE bool os_advise_many(const struct iovec *ranges, size_t count, int advice);

/* Whether the eight bytes at `at` can be read, without a signal if they can't. */
bool os_readable(uintptr_t at);

/* The soft limit, or `unknown` if it can't be read. */
size_t os_limit(int resource, size_t unknown);

/* Whether any page of the system may be swapped out. */
bool os_swap_in_use(void);

/* Opens for reading; the descriptor is closed on exec. */
long os_open(const char *path);
void os_close(long descriptor);

/* ---- Threads and signals ---- */

/* Sleeps while *word is `expected`, for at most `nanoseconds` unless that is 0. May wake early. */
void os_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t nanoseconds);
void os_wake(_Atomic uint32_t *word, int count);

INLINE uint64_t os_signal_bit(int signal) {
  return 1UL << (signal - 1);
}

/* sigprocmask on the kernel's 64-bit set. Returns the old mask. */
uint64_t os_signal_mask(int how, uint64_t signals);

/* Monotonic, in nanoseconds. */
uint64_t os_now(void);

/* The process that Oscar's state belongs to. Set at start-up and in each fork child. */
SHARED_VARIABLE long os_pid;

/* True in a vfork child, whose changes to Oscar's state would reach its parent. */
INLINE bool os_in_borrowed_memory(void) {
  long pid = OS_TRY(SYS_getpid, 0);
  return !os_failed(pid) && pid != os_pid;
}

#endif

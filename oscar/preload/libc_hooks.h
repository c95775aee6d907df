/* The calls that the patched glibc makes into the runtime. glibc-patches/ includes this header, so
 * it includes nothing. The runtime's object also defines the malloc family and the interposers
 * under their public names, and those replace glibc's when libc.so.6 is linked.
 *
 * Every hook passes straight through while liboscar.so is loaded and serves the heap instead. */
#ifndef OSCAR_PRELOAD_LIBC_HOOKS_H
#define OSCAR_PRELOAD_LIBC_HOOKS_H

#pragma GCC visibility push(hidden)

/* From __libc_early_init of the initial libc. */
void oscar_libc_start(void);

/* From exit, after the atexit handlers and destructors. */
void oscar_libc_exit(void);

/* In place of the clone system call in _Fork. Returns the kernel's result: -errno on failure. */
long oscar_libc_fork(int *child_tid);

/* In place of the rt_sigaction system call in __libc_sigaction, with the kernel's structures.
 * Returns 0 or -errno. */
long oscar_libc_sigaction(int signal, const void *action, void *old);

/* Around the system call of a cancellation point in a process that has threads. Only the loading
 * of arguments may come between them and the call. Both keep errno. */
void oscar_sleep_begin(void);
void oscar_sleep_end(void);

#pragma GCC visibility pop

#endif

/* The system calls that Oscar must see, whether they come by name or through syscall(). Each takes
 * the kernel's arguments and returns the kernel's result. */
#ifndef OSCAR_PRELOAD_INTERPOSED_H
#define OSCAR_PRELOAD_INTERPOSED_H

/* mappings.c */
long interposed_mmap(const long args[6]);
long interposed_munmap(const long args[6]);
long interposed_mremap(const long args[6]);
long interposed_mprotect(long number, const long args[6]);
long interposed_madvise(const long args[6]);

/* address_limit.c */
long interposed_prlimit(const long args[6]);
long address_limit_exec(long number, const long args[6]);

/* exec.c */
long interposed_exec(long number, const long args[6]);

/* seccomp.c */
long interposed_prctl(const long args[6]);
long interposed_seccomp(const long args[6]);

/* clone.c */
long interposed_clone(const long args[6]);
long interposed_clone3(const long args[6]);

#endif

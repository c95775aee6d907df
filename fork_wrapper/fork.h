/* Makes a child process with a heap of its own, for every kind of fork, by both routes.
 *
 * The work is done at the clone itself, when glibc holds its locks already and before its child
 * code touches the heap: stop the threads, copy the shared slabs, clone, and rebuild in the child.
 * With no shared slab, it only holds the allocator's locks across an ordinary clone. */
#ifndef OSCAR_FORK_WRAPPER_FORK_H
#define OSCAR_FORK_WRAPPER_FORK_H

#include "base/common.h"

/* A clone, clone3 or fork system call without CLONE_VM, and with no new stack or thread pointer. */
struct fork_call {
  long number;
  long args[6];
  int *child_tid; /* where CLONE_CHILD_SETTID writes, or NULL */
};

/* Returns what the system call does: -ENOMEM if the child could not be given its heap. */
long fork_process(struct fork_call call);

/* The clone that glibc's _Fork makes. */
long fork_for_glibc(int *child_tid);

#endif

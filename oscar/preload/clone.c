/* Interposes clone and clone3. Without CLONE_VM they are forks, and the child needs its heap before
 * it may touch a new stack or thread pointer, so those are applied afterwards. */
#include <asm/prctl.h>
#include <linux/sched.h>
#include <sched.h>
#include <stdarg.h>
#include <string.h>

#include "fork.h"
#include "preload/interposed.h"
#include "preload/route.h"
#include "threads/self.h"

int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

static void adopt_tls(uint64_t flags, uintptr_t tls) {
  if (!(flags & CLONE_SETTLS)) return;
  long error = OS_CALL(SYS_arch_prctl, ARCH_SET_FS, tls);
  if (error) os_fatal("can't set the thread pointer of a clone child", error);
}

static long fork_by_clone(uint64_t flags, long parent_tid, long child_tid, uintptr_t tls) {
  long child = fork_process(
      (struct fork_call){SYS_clone,
                         {(long)(flags & ~(uint64_t)CLONE_SETTLS), 0, parent_tid, child_tid},
                         flags & CLONE_CHILD_SETTID ? (int *)child_tid : NULL});
  if (!child) adopt_tls(flags, tls);
  return child;
}

long interposed_clone(const long args[6]) {
  if (args[0] & CLONE_VM) return arch_syscall(SYS_clone, args);
  long child = fork_by_clone((uint64_t)args[0], args[2], args[3], (uintptr_t)args[4]);
  if (!child && args[1]) arch_return_on_stack((uintptr_t)args[1]);
  return child;
}

long interposed_clone3(const long args[6]) {
  const struct clone_args *given = (const struct clone_args *)args[0];
  size_t size = (size_t)args[1];
  /* The kernel refuses whatever is malformed. */
  if (size < CLONE_ARGS_SIZE_VER0 || size > PAGE || !given || !os_readable((uintptr_t)given) ||
      !os_readable((uintptr_t)given + size - sizeof(long)) || given->flags & CLONE_VM ||
      !given->stack != !given->stack_size) {
    return arch_syscall(SYS_clone3, args);
  }
  union {
    struct clone_args fields;
    char bytes[PAGE];
  } copy;
  memcpy(&copy, given, size);
  uint64_t flags = copy.fields.flags;
  uintptr_t top = copy.fields.stack + copy.fields.stack_size;
  copy.fields.flags &= ~(uint64_t)CLONE_SETTLS;
  copy.fields.stack = copy.fields.stack_size = 0;
  int *child_tid = flags & CLONE_CHILD_SETTID ? (int *)(uintptr_t)copy.fields.child_tid : NULL;
  long child = fork_process((struct fork_call){SYS_clone3, {(long)&copy, (long)size}, child_tid});
  if (!child) adopt_tls(flags, copy.fields.tls);
  if (!child && top) arch_return_on_stack(top);
  return child;
}

struct start {
  int (*function)(void *);
  void *argument;
};

static long run_child(void *argument) {
  const struct start *start = argument;
  return OS_CALL(SYS_exit, start->function(start->argument));
}

EXPORT int clone(int (*function)(void *), void *stack, int flags, void *argument, ...) {
  va_list rest;
  va_start(rest, argument);
  long parent_tid = va_arg(rest, long), tls = va_arg(rest, long), child_tid = va_arg(rest, long);
  va_end(rest);
  if (flags & CLONE_VM && !(flags & (CLONE_SETTLS | CLONE_VFORK))) self.is_shared = true;
  if (flags & CLONE_VM || !function || !stack || !route_is_active()) {
    return __clone(function, stack, flags, argument, parent_tid, tls, child_tid);
  }
  long child = fork_by_clone((unsigned)flags, parent_tid, child_tid, (uintptr_t)tls);
  if (!child) arch_call_on_stack(run_child, &(struct start){function, argument}, (uintptr_t)stack);
  return (int)libc_result(child);
}
